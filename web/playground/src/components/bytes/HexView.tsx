import { type KeyboardEvent, type MouseEvent, useRef } from 'react';
import { classes } from '../../lib/classes';
import { toHex } from '../../lib/format';
import { useSize } from '../../lib/measure';
import { VirtualList } from '../../ui';
import './bytes.css';

export interface ByteRange {
  start: number;
  end: number;
}

interface Props {
  bytes: Uint8Array;
  label: string;
  height?: number | string;
  marks?: readonly ByteRange[];
  /** Bytes to show as dots. */
  masked?: readonly ByteRange[];
  selection?: ByteRange;
  /** Bytes outside this range lose their colours. */
  scope?: ByteRange;
  hovered?: ByteRange;
  cursor?: number;
  classOf?: (position: number) => string | undefined;
  onPick?: (position: number) => void;
  onHover?: (position: number | undefined) => void;
  /** Reports the bytes on screen. */
  onShow?: (range: ByteRange) => void;
}

const ROW_HEIGHT = 24;
const WIDTH_FOR_16_COLUMNS = 560;

function within(range: ByteRange | undefined, position: number): boolean {
  return range !== undefined && range.start <= position && position < range.end;
}

function positionOf({ target }: MouseEvent): number | undefined {
  const position = target instanceof HTMLElement ? target.dataset.position : undefined;
  return position === undefined ? undefined : Number(position);
}

export function HexView(props: Props) {
  const { bytes, cursor, onPick, onHover } = props;
  const frame = useRef<HTMLDivElement>(null);
  const columns = useSize(frame).width >= WIDTH_FOR_16_COLUMNS ? 16 : 8;
  const offsetDigits = Math.max(4, bytes.length.toString(16).length);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
      PageUp: -columns * 8,
      PageDown: columns * 8,
      Home: -bytes.length,
      End: bytes.length,
    };
    const step = steps[event.key];
    if (!onPick || step === undefined || event.altKey) return;
    event.preventDefault();
    onPick(Math.max(0, Math.min(bytes.length - 1, (cursor ?? 0) + step)));
  }

  function cell(position: number) {
    const byte = bytes[position] ?? 0;
    const isMasked = props.masked?.some((range) => within(range, position));
    const className = classes(
      props.classOf?.(position),
      within(props.selection, position) && 'bytes-selected',
      props.scope && !within(props.scope, position) && 'bytes-outside',
      within(props.hovered, position) && 'bytes-hovered',
      props.marks?.some((range) => within(range, position)) && 'bytes-marked',
      position === cursor && 'bytes-cursor',
    );
    const character = byte > 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '·';
    const hex = toHex(bytes.subarray(position, position + 1));
    return { position, className, hex: isMasked ? '••' : hex, character: isMasked ? '•' : character };
  }

  function renderRow(row: number) {
    const first = row * columns;
    const cells = Array.from({ length: Math.min(columns, bytes.length - first) }, (_, at) =>
      cell(first + at),
    );
    return (
      <>
        <span className="bytes-offset">{first.toString(16).padStart(offsetDigits, '0')}</span>
        <span className="bytes-digits" style={{ width: `${columns * 3}ch` }}>
          {cells.map(({ position, className, hex }) => (
            <span key={position} className={className} data-position={position}>
              {hex}
            </span>
          ))}
        </span>
        <span className="bytes-characters" aria-hidden>
          {cells.map(({ position, className, character }) => (
            <span key={position} className={className} data-position={position}>
              {character}
            </span>
          ))}
        </span>
      </>
    );
  }

  const rowProps = () => ({
    className: 'bytes-row',
    onClick(event: MouseEvent) {
      const position = positionOf(event);
      if (position !== undefined) onPick?.(position);
    },
    onMouseOver: (event: MouseEvent) => onHover?.(positionOf(event)),
    onMouseLeave: () => onHover?.(undefined),
  });

  return (
    <div ref={frame} className={classes('bytes-hex', onPick && 'bytes-pickable')}>
      <VirtualList
        label={props.label}
        count={Math.ceil(bytes.length / columns)}
        rowHeight={ROW_HEIGHT}
        height={props.height ?? 12 * ROW_HEIGHT}
        reveal={cursor === undefined ? null : Math.floor(Math.min(cursor, bytes.length - 1) / columns)}
        renderRow={renderRow}
        rowProps={rowProps}
        onKeyDown={onKeyDown}
        onRange={(first, last) =>
          props.onShow?.({ start: first * columns, end: Math.min(bytes.length, (last + 1) * columns) })
        }
      />
    </div>
  );
}
