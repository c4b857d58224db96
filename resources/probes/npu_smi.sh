#!/bin/bash
# Prints a line with the path of npu-smi, or with no path if it is missing, and then the output of `npu-smi info`.
smi=$(PATH="$PATH:/usr/local/bin:/usr/local/sbin" type -P npu-smi)
printf '\nnpuwb-smi=%s\n' "$smi"
[ -n "$smi" ] || exit 0

text=$("$smi" info 2>&1 </dev/null)
if [[ $text == *"error while loading shared libraries"* ]]; then
    # A shell without a terminal skips the profile that names the driver's folders.
    custom=$(sed -n 's/^Driver_Install_Path_Param=//Ip' /etc/ascend_install.info 2>/dev/null)
    folders=${LD_LIBRARY_PATH-}
    for base in "$custom" /usr/local/Ascend "${HOME-}/Ascend"; do
        if [ -n "$base" ] && [ -d "$base/driver/lib64" ]; then
            folders="${folders:+$folders:}$base/driver/lib64:$base/driver/lib64/common:$base/driver/lib64/driver"
        fi
    done
    text=$(LD_LIBRARY_PATH=$folders "$smi" info 2>&1 </dev/null)
fi
printf '%s\n' "$text"
