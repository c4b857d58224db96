#!/bin/sh
# bin/add-to-menu of the desktop archive. It adds a menu entry, an icon and the .npuwb file type for the current user.
set -eu

folder=$(dirname "$(dirname "$(readlink -f "$0")")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=applications/npu-workbench.desktop
icon=icons/hicolor/scalable/apps/npu-workbench.svg
file_type=mime/packages/npu-workbench.xml

# say ENGLISH CHINESE
say() {
    case ${NPUWB_LANG:-${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}} in
    zh | zh_CN | zh_CN.[Uu][Tt][Ff]*) printf '%s\n' "$2" ;;
    *) printf '%s\n' "$1" ;;
    esac
}

usage() {
    say "Usage: add-to-menu [--remove]
Adds NPU Workbench to your desktop's menu, and makes it open .npuwb project files. --remove undoes this." \
        "用法：add-to-menu [--remove]
将 NPU Workbench 加入桌面菜单，并用它打开 .npuwb 项目文件。--remove 可撤销此操作。"
}

print_entry() {
    grep -v '^Exec=' "$folder/share/$entry"
    # A desktop hides the entry when the file that TryExec names is gone.
    printf 'Exec="%s" %%F\nTryExec=%s\n' "$folder/bin/npu-workbench" "$folder/bin/npu-workbench"
}

add() {
    # Desktops do not agree on how a menu entry quotes these characters.
    case $folder in
    *[\"\`\\%[:cntrl:]]*)
        say "add-to-menu: $folder: a menu entry cannot use a path with \", \`, \\, % or a control character. Move the folder." \
            "add-to-menu：$folder：菜单项的路径不能包含 \"、\`、\\、% 或控制字符。请移动该文件夹。" >&2
        exit 2
        ;;
    esac
    # If the program cannot start from this folder, it says why.
    "$folder/bin/npu-workbench" --version >/dev/null
    mkdir -p "$data/${entry%/*}" "$data/${icon%/*}" "$data/${file_type%/*}"
    # An existing file may be a link, and writing through a link would change another file.
    remove
    cat "$folder/share/$icon" >"$data/$icon"
    cat "$folder/share/$file_type" >"$data/$file_type"
    print_entry >"$data/$entry"
}

remove() { rm -f "$data/$entry" "$data/$icon" "$data/$file_type"; }

# refresh TOOL FOLDER: a desktop that has no such tool does not use its cache either
refresh() {
    if command -v "$1" >/dev/null && [ -d "$2" ]; then "$1" "$2"; fi
}

refresh_caches() {
    refresh update-desktop-database "$data/applications"
    refresh update-mime-database "$data/mime"
    # A desktop ignores an icon cache that is older than its folder.
    refresh touch "$data/icons/hicolor"
}

case $* in
"")
    add
    refresh_caches
    say "Added NPU Workbench to the menu: $data/$entry" "已将 NPU Workbench 加入菜单：$data/$entry"
    ;;
--remove)
    remove
    refresh_caches
    say "Removed NPU Workbench from the menu." "已从菜单中移除 NPU Workbench。"
    ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
