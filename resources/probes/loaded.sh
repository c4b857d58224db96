# shellcheck shell=bash
# The environment once CANN's script has been loaded, with links resolved.
record_variables
for name in ASCEND_{HOME_PATH,TOOLKIT_HOME,AICPU_PATH,OPP_PATH}; do
    folder=${!name:-}
    [[ $name == ASCEND_OPP_PATH || ! -d $folder/opp ]] || folder+=/opp
    [[ -d $folder ]] || continue
    # The active install is the one that contains the operator folder that this variable points to.
    folder=$(readlink -f -- "$folder")
    record "$name.root" "${folder%/opp}"
done
[[ ! -r ${RANK_TABLE_FILE:-} ]] || record rank_table readable

record_library_folders
{ ldconfig -p || /sbin/ldconfig -p; } 2>/dev/null | sed -n 's/^.libascend_hal\.so .*=> //p' |
    while IFS= read -r library; do record hal "$library"; done
