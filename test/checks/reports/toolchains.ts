import os from 'node:os';
import path from 'node:path';
import { site } from '../../support/folder.ts';

/** A Go module. All share one build cache, since a cold one takes long to fill. */
export function goModule(files, variables = {}) {
  const GOCACHE = path.join(os.tmpdir(), 'pawl-test-go-cache');
  const go = { GOCACHE, GOTOOLCHAIN: 'local', GOPROXY: 'off', CGO_ENABLED: '0' };
  return site({ 'go.mod': 'module m\n\ngo 1.19\n', ...files }, { ...go, ...variables });
}

/** A crate. Under a throwaway home, rustup has to be told where its toolchains are. */
export function crate(files, edition = '2021') {
  const manifest = `[package]\nname = "sums"\nversion = "0.1.0"\nedition = "${edition}"\n`;
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
  return site({ 'Cargo.toml': manifest, ...files }, { RUSTUP_HOME, CARGO_NET_OFFLINE: 'true' });
}
