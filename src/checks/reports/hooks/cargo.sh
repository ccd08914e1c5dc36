# Has `cargo test` name its tests and run every binary. Neither changes whether it passes.
pawl_command=
for pawl_arg do
  case $pawl_arg in
    --no-run | --list | --help | -h) exec "$pawl_real" "$@" ;;
    -* | +*) ;;
    *) pawl_command=${pawl_command:-$pawl_arg} ;;
  esac
done
case $pawl_command in test | t) ;; *) exec "$pawl_real" "$@" ;; esac

pawl_added=
for pawl_arg do
  shift
  case $pawl_arg in -q | --quiet | --no-fail-fast) continue ;; esac
  set -- "$@" "$pawl_arg"
  if [ -z "$pawl_added" ] && [ "$pawl_arg" = "$pawl_command" ]; then
    set -- "$@" --no-fail-fast
    pawl_added=yes
  fi
done
: >"$pawl_logs/cargo-test"
export PAWL_HOOKS=off
[ -z "$pawl_part" ] || exec "$pawl_node" "$pawl_dir/cargo-part.cjs" "$pawl_real" "$@"
exec "$pawl_real" "$@"
