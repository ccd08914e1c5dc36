import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';

/** Any port will do, so that the page works through a forwarded one. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const NONE = ["'none'"];
const SELF = ["'self'"];

/** The page loads only its own files, and no other page can load, frame or trace it. */
export const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    imgSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});

/** The secret is the first part of every path. A cookie would go to every other server on this host as well. */
export function guard(secret: string): MiddlewareHandler {
  return async (c, next) => {
    c.header('cache-control', 'no-store');
    const host = c.req.header('host') ?? '';
    if (!LOOPBACK.test(host)) return c.text('This page answers only as 127.0.0.1 or localhost.\n', 403);
    const origin = c.req.header('origin');
    const isOwn = origin === undefined ? ['GET', 'HEAD'].includes(c.req.method) : origin === `http://${host}`;
    if (!isOwn) return c.text('This page takes requests only from itself.\n', 403);
    const given = c.req.path.split('/')[1] ?? '';
    if (!(await timingSafeEqual(given, secret))) {
      return c.text('Open the whole address that pawl ui printed. It is new at each start.\n', 403);
    }
    return next();
  };
}
