# The shims leave PATH, so that a version manager which looks its tool up again cannot come back here.
case $PATH in *"$pawl_dir/bin:"*) PATH=${PATH%%"$pawl_dir/bin:"*}${PATH#*"$pawl_dir/bin:"} ;; esac
# What a test starts is not counted.
[ "${PAWL_HOOKS:-$pawl_dir}" = "$pawl_dir" ] || exec "$pawl_real" "$@"
[ -z "$pawl_part" ] || ! NODE_OPTIONS= "$pawl_node" "$pawl_dir/skip.cjs" "${0##*/}" "$@" || exit 0
