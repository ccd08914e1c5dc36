PATH=$PATH:
while case $PATH in *"$pawl_dir/python:"*) ;; *) false ;; esac; do
  PATH=${PATH%%"$pawl_dir/python:"*}${PATH#*"$pawl_dir/python:"}
done
PATH=${PATH%:}
case :$PYTHONPATH: in *":$pawl_dir:"*) ;; *) export PYTHONPATH="$pawl_dir${PYTHONPATH:+:$PYTHONPATH}" ;; esac
if [ -n "$pawl_part" ] && [ "$1" = -m ] && [ "${PAWL_HOOKS:-$pawl_dir}" = "$pawl_dir" ]; then
  (shift && NODE_OPTIONS= "$pawl_node" "$pawl_dir/skip.cjs" "$@") && exit 0
fi
exec "$pawl_name" "$@"
