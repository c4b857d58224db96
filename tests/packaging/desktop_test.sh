#!/usr/bin/env bash
# Usage: desktop_test.sh ARCHIVE
# Runs the desktop archive in a root that contains nothing else, and then in a root with settings that break Qt programs.
# archive_test.sh tests npuwb itself, which is packed in the same way.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/packaging/empty_root.sh
source "$here/empty_root.sh"
enter_namespace "$@"

write_inputs() {
    echo '{"得分": [[1, 2], [3, 4]]}' >a.json
    echo '{"得分": [[1, 2], [3, 4.5]]}' >b.json
    iconv -f UTF-8 -t GBK a.json >cpu.json
    iconv -f UTF-8 -t GBK b.json >"昇腾 npu.json"
    mkdir source
    printf 'import tensorflow as tf\nsession = tf.Session()\n' >source/train.py
}

# is_searchable PDF: its Chinese can be extracted, and its fonts are the archive's
is_searchable() {
    expect 0 得分 pdftotext "$1" -
    expect 0 标杆 pdftotext "$1" -
    expect 0 WenQuanYiMicroHei pdffonts "$1"
    expect 0 OpenSans pdffonts "$1"
}

# The full path leaves PATH without the window's program, so npuwb must find it in the archive.
compares_and_draws() {
    expect 1 '"max_diff": 0.5' inside npuwb compare cpu.json "昇腾 npu.json" --encoding GBK --json
    PATH=/usr/bin expect 1 report.pdf inside "$unpacked/bin/npuwb" compare cpu.json "昇腾 npu.json" --encoding GBK \
        --pdf report.pdf --lang zh_CN
    is_searchable report.pdf
}

plugins_find_their_libraries() {
    local plugin
    for plugin in "$root$unpacked"/lib/plugins/*/*.so; do
        # shellcheck disable=SC2016 # The loader expands it.
        expect 0 libQt6Core inside "$unpacked/lib/loader/npu-workbench" --library-path '$ORIGIN/../..' --list "${plugin#"$root"}"
    done
}

# open_window COMMAND...: starts it in the background, and sets $window
open_window() {
    "$@" &>window.log &
    window_process=$!
    wait_until xdotool search --onlyvisible --class npu-workbench
    window=$(xdotool search --onlyvisible --class npu-workbench)
}

close_window() {
    kill "$window_process" || fail "The window ended by itself: $(<window.log)"
    wait "$window_process" || true
}

# presses KEY FILE: a page ignores its keys while it is busy, so wait_until repeats this until the file exists
presses() { xdotool windowfocus "$window" key "$1" sleep 0.3 && [[ -e $2 ]]; }

# A dialog that has just opened may lose keys, so wait_until repeats this too. The é needs the compose plug-in's data.
answers_the_export_dialog() {
    local dialog
    [[ ! -e café.pdf ]] || return 0
    if dialog=$(xdotool search --onlyvisible --name PDF); then
        xdotool windowfocus "$dialog" sleep 0.3 key ctrl+a c a f dead_acute e Return sleep 1
        return 1
    fi
    presses ctrl+e café.pdf
}

exports_from_the_window() {
    setxkbmap us -variant intl
    open_window "$scratch/bin/npu-workbench" a.json b.json --lang zh_CN
    wait_until answers_the_export_dialog
    wait_until pdfinfo café.pdf
    close_window
    is_searchable café.pdf
}

loads_input_methods() {
    local method
    for method in fcitx ibus; do
        QT_IM_MODULE=$method QT_DEBUG_PLUGINS=1 inside npu-workbench --screenshot "$method.png" 2>"$method.log" ||
            fail "The window does not start with $method: $(tail "$method.log")"
        expect 0 "" grep -E "lib${method}5?platforminputcontextplugin.so\" loaded library" "$method.log"
    done
}

# Without OpenGL, Qt draws no title bar on Wayland, so the window must choose X11 where the session has both.
prefers_x11() {
    WAYLAND_DISPLAY=none XDG_SESSION_TYPE=wayland QT_DEBUG_PLUGINS=1 inside npu-workbench --screenshot x11.png 2>x11.log
    expect 0 'libqxcb.so" loaded' grep 'loaded library' x11.log
    expect 1 "" grep 'wayland.*loaded library' x11.log
}

# From here on, the root has another distribution's files, and each file would break the window if it were used.
add_foreign_desktop() {
    local libraries=/usr/lib/x86_64-linux-gnu file
    for file in "$libraries"/{libc.so.6,libQt6Core.so.6,libXcursor.so.1,libGLX_mesa.so.0,preload.so} \
        "$libraries"/qt6/plugins/{platforms/libqxcb.so,platformthemes/libqgtk3.so,styles/breeze.so} \
        /etc/fonts/fonts.conf /usr/share/X11/{xkb/rules/evdev,locale/compose.dir} /usr/share/fonts/chinese.ttc; do
        mkdir -p "$root${file%/*}"
        echo "from another distribution" >"$root$file"
    done
    install -m 644 /usr/share/zoneinfo/Asia/Shanghai "$root/etc/localtime"
    # These words run a command inside the root, with exactly this environment. Qt logs each plug-in that it looks at.
    as_user=(
        unshare --root "$root" --wd "$PWD" /bin/env -i PATH=/bin "HOME=$HOME" "TMPDIR=$TMPDIR" "DISPLAY=$DISPLAY"
        "LD_LIBRARY_PATH=$libraries" "LD_PRELOAD=$libraries/preload.so" "QT_PLUGIN_PATH=$libraries/qt6/plugins"
        "QT_QPA_PLATFORM_PLUGIN_PATH=$libraries/qt6/plugins/platforms" QT_QPA_PLATFORM=dxcb QT_QPA_PLATFORMTHEME=gtk3
        QT_STYLE_OVERRIDE=breeze FONTCONFIG_FILE=/etc/fonts/fonts.conf XKB_CONFIG_ROOT= LANG=zh_CN.UTF-8 QT_DEBUG_PLUGINS=1
    )
}

draws_on_the_foreign_desktop() {
    expect 1 foreign.pdf "${as_user[@]}" npuwb compare a.json b.json --pdf foreign.pdf
    is_searchable foreign.pdf
    expect 0 CST pdftotext foreign.pdf -
}

# F4 makes Qt start xdg-open.
opens_a_file_on_the_foreign_desktop() {
    add_recorder xdg-open 0
    open_window "${as_user[@]}" npu-workbench source --page port
    wait_until presses F4 xdg-open.env
    expect 0 "$unpacked/lib/libXcursor.so.1" cat "/proc/$window_process/maps"
    expect 1 "" grep -E " ($root)?/usr/" "/proc/$window_process/maps"
    close_window
    expect 1 "" grep -E '/usr/|Fontconfig|xkbcommon' window.log
}

passes_on_the_users_environment() {
    add_recorder direct 0
    add_recorder ssh 255
    "${as_user[@]}" direct
    expect 0 "" "${as_user[@]}" npu-workbench --tab devices --host double --screenshot devices.png
    # Our code sets this variable for ssh on purpose, in every package.
    expect 0 "" diff direct.env <(grep -vx SSH_ASKPASS_REQUIRE=never ssh.env)
    expect 0 "" diff direct.env xdg-open.env
}

adds_itself_to_the_menu() {
    local data=$HOME/.local/share entry=$HOME/.local/share/applications/npu-workbench.desktop
    expect 2 Usage inside add-to-menu --delete
    expect 0 "$entry" inside add-to-menu
    expect 0 "" desktop-file-validate "$entry"
    expect 0 "Exec=\"$unpacked/bin/npu-workbench\" %F" cat "$entry"
    expect 0 "<svg" cat "$data/icons/hicolor/scalable/apps/npu-workbench.svg"
    expect 0 Removed inside add-to-menu --remove
    [[ -z $(find "$data" -type f -name 'npu-workbench.*') ]] || fail "add-to-menu --remove left files in $data."

    # Outside the root, a desktop's own tools read the entry.
    expect 0 "$entry" "$root$unpacked/bin/add-to-menu"
    echo '{}' >model.npuwb
    expect 0 application/x-npu-workbench-project gio info model.npuwb
    expect 0 npu-workbench.desktop gio mime application/x-npu-workbench-project
    expect 0 Removed "$root$unpacked/bin/add-to-menu" --remove
    expect 1 "" grep -rl npu-workbench "$data"/{applications,mime}

    install -D "$root$unpacked/bin/add-to-menu" "100%/bin/add-to-menu"
    expect 2 "Move the folder" "100%/bin/add-to-menu"
}

# The programs on PATH run inside the root. The guide's first page is also followed outside it, from the archive's file.
follows_the_guide() (
    local guide=$root$unpacked/share/doc/npu-workbench/docs/guide
    mkdir guide installing
    (cd guide && PATH=$scratch/bin:$PATH "$here/../guide/follow.sh" "$guide" window)
    cd installing && ln -s "$archive" . && HOME=$PWD "$here/../guide/follow.sh" "$guide" archive
) >/dev/null

archive=$(realpath "$1")
unpack "$archive"
isolate "$scratch/work"
write_inputs
compares_and_draws
plugins_find_their_libraries
start_display
exports_from_the_window
loads_input_methods
prefers_x11
follows_the_guide
add_shell
add_foreign_desktop
draws_on_the_foreign_desktop
opens_a_file_on_the_foreign_desktop
passes_on_the_users_environment
adds_itself_to_the_menu
echo "${1##*/} works in an empty root."
