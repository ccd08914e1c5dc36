import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Env } from '../system/process.ts';

export function inHome(env: Env, name: string): string {
  return path.join(env.HOME || os.homedir(), name);
}

export type Cloud = 'aws' | 'gcloud' | 'azure';

export function cloudFolder(env: Env, cloud: Cloud): string {
  if (cloud === 'gcloud') return env.CLOUDSDK_CONFIG || inHome(env, '.config/gcloud');
  return cloud === 'azure' ? env.AZURE_CONFIG_DIR || inHome(env, '.azure') : inHome(env, '.aws');
}

/** The text of an agent's own configuration file. Most users have none. */
export function readSettings(folder: string, name: string): string {
  try {
    return fs.readFileSync(path.join(folder, name), 'utf8');
  } catch {
    return '';
  }
}
