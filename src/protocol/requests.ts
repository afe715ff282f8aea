// What the user gives a run beside its task.

export interface Attachment {
  /** As the user's file was called. */
  name: string;
  /** The copy, from the chain's folder. */
  file: string;
}

/** Left for a run with `tell`. Its text may be empty where it brings files. */
export interface UserNote {
  key: string;
  text: string;
  attachments: Attachment[];
  sentAt: string;
}

/** One thing that the user said after the task. */
export interface Said {
  /** A note; an answer to a question; a stage sent back at its gate; the note of `resume --rework`. */
  as: 'note' | 'answer' | 'revision' | 'rework';
  text: string;
  attachments: Attachment[];
  at: string;
  /** The stage that was at work or waiting, if one was. */
  stage?: string;
  /** The question that it answers. */
  asked?: string;
  /** The claim that it became. */
  claim?: string;
  /** For a note. `waiting` is set while no process of the run has taken it. */
  key?: string;
  waiting?: true;
}
