import type { ReactNode } from 'react';
import { Button, IconButton, Select } from '../../ui';
import type { Playback } from './playback';

const SPEEDS = [0.5, 1, 3, 10].map((value) => ({ value, label: `${value}×` }));

/** Play, pause, step and scrub. Buttons stay focusable at either end, so that focus is never lost. */
export function Transport({ playback, children }: { playback: Playback; children?: ReactNode }) {
  const { step, count, playing, seek } = playback;
  const back = { 'aria-disabled': step < 0 };
  const forward = { 'aria-disabled': step >= count - 1 };
  return (
    <div className="lab-transport">
      <div className="lab-transport-keys">
        <IconButton icon="first" label="Go to the start" {...back} onClick={() => seek(-1)} />
        <IconButton icon="left" label="Step back" {...back} onClick={() => seek(step - 1)} />
        <Button className="lab-play" icon={playing ? 'pause' : 'play'} onClick={playback.togglePlaying}>
          {playing ? 'Pause' : 'Play'}
        </Button>
        <IconButton icon="right" label="Step forward" {...forward} onClick={() => seek(step + 1)} />
        <IconButton icon="last" label="Go to the end" {...forward} onClick={() => seek(count - 1)} />
      </div>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={`Step ${step + 1} of ${count}`}
        min={0}
        max={count}
        value={step + 1}
        onChange={(event) => seek(event.target.valueAsNumber - 1)}
      />
      <Select label="Speed" hideLabel value={playback.speed} onChange={playback.setSpeed} options={SPEEDS} />
      {children}
    </div>
  );
}
