// Parts of Node that are slow to load, for files that every command loads and that seldom need them.

export const childProcess = (): typeof import('node:child_process') => require('node:child_process');

export const v8 = (): typeof import('node:v8') => require('node:v8');
