/** A command or an agent's turn that is under way. */
export interface Underway {
  /** When it began, in milliseconds since 1970. */
  since: number;
  /** How far it has come, where that can be told. It holds nothing that the command printed. */
  progress(): string | undefined;
}

/** Takes one line on what is happening now. */
export type OnActivity = (text: string, underway?: Underway) => void;
