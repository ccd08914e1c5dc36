PATH=$PATH:
while case $PATH in *"$pawl_dir/python:"*) ;; *) false ;; esac; do
  PATH=${PATH%%"$pawl_dir/python:"*}${PATH#*"$pawl_dir/python:"}
done
PATH=${PATH%:}
case :$PYTHONPATH: in *":$pawl_dir:"*) ;; *) export PYTHONPATH="$pawl_dir${PYTHONPATH:+:$PYTHONPATH}" ;; esac
exec "$pawl_name" "$@"
