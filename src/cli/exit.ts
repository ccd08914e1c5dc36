export { EXIT } from '../system/exit.ts';
