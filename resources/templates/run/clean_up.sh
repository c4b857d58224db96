# shellcheck shell=bash
# Removes the run's working files. The two copies are removed in parallel, as each may have thousands of files.
rm -rf .work/files &
# A script may have left read-only folders in its copy.
rm -rf .work/copies .work/cwd || chmod -R u+rwX .work
wait
rm -rf .work ./*/status
