case "$1 $2 $3" in
  'test '* | '-C='*' test '* | '-C '*' test') exec "$pawl_node" "$pawl_dir/go-test.cjs" "$pawl_real" "$@" ;;
esac
exec "$pawl_real" "$@"
