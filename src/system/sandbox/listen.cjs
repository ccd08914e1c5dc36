// Runs inside a sandbox, before its command. It opens ports on that private loopback, hands them to Pawl and ends.
// Pawl then accepts their connections from outside, so no relay stays behind. It prints the proxy's port.
const net = require('node:net');

function listen(port) {
  return new Promise((resolve) => {
    const server = net.createServer().on('error', () => resolve(undefined));
    server.listen(port, '127.0.0.1', () => resolve(server));
  });
}

async function main(forwarded) {
  // The proxy comes last, so that it takes none of the others' ports.
  for (const port of [...forwarded, 0]) {
    const server = await listen(port);
    if (!server) continue;
    if (port === 0) process.stdout.write(String(server.address().port));
    await new Promise((resolve) => process.send({ port }, server, resolve));
  }
  process.exit(0);
}

main(process.argv.slice(1).map(Number));
