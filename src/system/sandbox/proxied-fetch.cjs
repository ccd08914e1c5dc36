// Preloaded into Node where a loop lists its hosts. Before 22.21, `fetch` reads no proxy variable.
const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const OWN = /^(localhost|127\.0\.0\.1|\[::1\])$/;
const { fetch: plain } = globalThis;
const proxy = process.env.HTTPS_PROXY;

function connect({ hostname, port, protocol }, done) {
  const isSecure = protocol === 'https:';
  const path = `${hostname.includes(':') ? `[${hostname}]` : hostname}:${port || (isSecure ? 443 : 80)}`;
  const request = require('node:http').request(proxy, { method: 'CONNECT', path, agent: false });
  request.on('connect', ({ statusCode, statusMessage }, socket) => {
    if (statusCode !== 200) {
      socket.destroy();
      return done(new Error(`${path}: ${statusMessage}`));
    }
    if (!isSecure) return done(null, socket);
    const servername = require('node:net').isIP(hostname) ? undefined : hostname;
    const secure = require('node:tls').connect({ socket, host: hostname, servername });
    secure.once('error', done).once('secureConnect', () => done(null, secure.off('error', done)));
  });
  request.on('error', done).end();
}

/** A program's own dispatcher, such as a mock, is left alone. */
function takeOver() {
  // Node makes its dispatcher when it first needs one of these classes.
  new Headers();
  const direct = globalThis[DISPATCHER];
  if (direct?.constructor.name !== 'Agent') return;
  const tunnelled = new direct.constructor({ connect });
  const dispatch = direct.dispatch.bind(direct);
  direct.dispatch = (options, handler) =>
    OWN.test(new URL(options.origin).hostname) ? dispatch(options, handler) : tunnelled.dispatch(options, handler);
}

// Node 22 would add a warning about its proxy support to the output of every program.
for (const print of process.listeners('warning')) {
  process.off('warning', print).on('warning', (warning) => warning.code === 'UNDICI-EHPA' || print(warning));
}

if (plain && proxy) {
  let isReady = false;
  globalThis.fetch = function fetch(...request) {
    if (!isReady) takeOver();
    isReady = true;
    return plain(...request);
  };
}
