/** Something that the simulated user knows, and says only when asked. */
export interface Fact {
  name: string;
  /** The user's sentence. */
  answer: string;
  /** Words or phrases by which a question about this fact is recognised. */
  cues: string[];
}

/** The person on the other side of a conversation. */
export interface SimulatedUser {
  goal: string;
  facts?: Fact[];
  persona?: string;
}
