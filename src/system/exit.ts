/** Every exit code, by its cause. */
export const EXIT = {
  success: 0,
  'no-op': 0,
  sound: 0,
  fault: 1,
  refused: 2,
  blocked: 3,
  /** A tick waits for a human, an audit's verdict has flipped, or `verify` finds a difference. */
  attention: 3,
  look: 3,
  stalled: 4,
  exhausted: 5,
  worse: 6,
  interrupted: 130,
} as const;
