export { type SequenceActor, SequenceDiagram, type SequenceRow } from './SequenceDiagram';
export { StateDiagram } from './StateDiagram';
export type { Machine } from './state-layout';
