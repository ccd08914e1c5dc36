// For the shims: exits with 0 where a part goes without this command.
const { leaveOut } = require('./part.cjs');
const { onlyJudges } = require('./stages.cjs');

const [tool, ...words] = process.argv.slice(2);
if (onlyJudges(tool, words)) leaveOut('stage');
else process.exitCode = 1;
