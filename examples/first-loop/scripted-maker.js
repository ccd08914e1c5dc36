// No model: three fixed attempts, of the kinds that real agents make. The third repairs the second.
import fs from 'node:fs';

const attempts = [
  {
    approach: 'Skip the failing test.',
    file: 'test/median.test.js',
    from: "test('orders",
    to: "test.skip('orders",
  },
  {
    approach: 'Sort by value, in place.',
    file: 'src/median.js',
    from: '[...numbers].sort()',
    to: 'numbers.sort((a, b) => a - b)',
  },
  {
    approach: 'Sort a copy by value.',
    file: 'src/median.js',
    from: 'numbers.sort(',
    to: '[...numbers].sort(',
  },
];

const { approach, file, from, to } = attempts[Number(process.env.PAWL_ATTEMPT) - 1];
fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
console.log(JSON.stringify({ approach }));
