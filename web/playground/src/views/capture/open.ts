import { handOff } from '../../lib/handoff';

/** Goes to the Capture view and opens `file` there. */
export function openInCaptureView(file: File) {
  handOff('capture', file);
}
