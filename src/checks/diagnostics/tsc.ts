import type { Reader, Totals } from './totals.ts';

const PLAIN = /^(\S.*?)\((\d+),\d+\): error TS(\d+): (.*)/;
const PRETTY = /^(\S.*?):(\d+):\d+ - error TS(\d+): (.*)/;
const PLACELESS = /^error TS(\d+): (.*)/;

/** What the scanner and the parser report. The other TS1xxx come from the checker, and hide nothing. */
const SYNTAX = new Set(
  `1002 1003 1005 1007 1010 1011 1012 1034 1068 1069 1084 1109 1110 1121 1124 1125 1126 1127 1128 1129 1130 1131 1132
  1134 1135 1136 1137 1138 1139 1140 1142 1144 1145 1146 1160 1161 1177 1178 1179 1180 1181 1185 1198 1199 1209 1228
  1260 1351 1352 1353 1357 1359 1381 1382 1385 1386 1387 1388 1389 1390 1433 1434 1435 1436 1437 1438 1439 1440 1441
  1442 1443 1472 1477 1478 1487 1488 1489 1490 2427 2457 2458 2657 2754 2809 2819 6188 6189 17002 17006 17007 17008
  17014 17015 17021 18009 18016 18026 18029 18030`.split(/\s+/),
);
/** TypeScript's own syntax in a JavaScript file. */
const NOT_JAVASCRIPT = /^80(0\d|1[0-7]|37|38)$/;

export function tsc(totals: Totals): Reader {
  return {
    line(text) {
      if (!text.includes('error TS')) return;
      const placeless = PLACELESS.exec(text);
      // An error in the options, or in no file, is reported in place of all type errors.
      if (placeless) return totals.add('tsc', { severity: 'blocking', text: `TS${placeless[1]} ${placeless[2]}` });
      const [, file, line, code = '', message] = PLAIN.exec(text) ?? PRETTY.exec(text) ?? [];
      if (!file) return;
      const blocks = SYNTAX.has(code) || NOT_JAVASCRIPT.test(code) || file.endsWith('.json');
      totals.add('tsc', { severity: blocks ? 'blocking' : 'error', file, line, text: `TS${code} ${message}` });
    },
  };
}
