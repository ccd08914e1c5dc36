/** A row of the home page. */
export interface Listed {
  run?: string;
  status: string;
  /** What its badge says, where that is more than the status. */
  label?: string;
  title: string;
  text: string;
  /** What failed when it started. */
  found?: string;
  /** Where its work is. */
  place?: string;
  loop?: string;
  at?: number;
}
