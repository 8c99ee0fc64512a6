import {
  type HTMLAttributes,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
} from 'react';
import { classes } from '../lib/classes';
import { useRowWindow } from './row-window';

export interface VirtualListProps {
  label: string;
  count: number;
  rowHeight: number;
  /** The most it grows to before it scrolls. */
  height: number | string;
  renderRow: (index: number) => ReactNode;
  selected?: number | null;
  /** Makes it a listbox that the arrow keys move through. */
  onSelect?: (index: number) => void;
  /** Enter, or a double click. */
  onActivate?: (index: number) => void;
  /** Runs first; prevent the default to keep the key from the list. */
  onKeyDown?: (event: KeyboardEvent<HTMLDivElement>) => void;
  /** Reports the rows being rendered, both ends included. */
  onRange?: (first: number, last: number) => void;
  /** The row to scroll to whenever this changes. The selected one by default. */
  reveal?: number | null;
  role?: 'listbox' | 'tree';
  rowProps?: (index: number) => HTMLAttributes<HTMLDivElement>;
  minWidth?: number | string;
  className?: string;
}

const ROW_ROLES = { listbox: 'option', tree: 'treeitem', list: 'listitem' } as const;

export function VirtualList(props: VirtualListProps) {
  const { count, rowHeight, onSelect, onActivate } = props;
  const selected = props.selected ?? -1;
  const reveal = props.reveal ?? selected;
  const role = props.role ?? (onSelect ? 'listbox' : 'list');
  const id = useId();
  // Selecting can move the list, so that the second half of a double click lands on another row.
  const pressed = useRef<number>(undefined);
  const rows = useRowWindow(count, rowHeight);
  const { first, last } = rows;

  const revealRow = useEffectEvent(rows.reveal);
  const exists = reveal >= 0 && reveal < count;
  useLayoutEffect(() => {
    if (exists && rows.height > 0) revealRow(reveal);
  }, [reveal, exists, rows.height]);

  const reportRange = useEffectEvent((from: number, to: number) => props.onRange?.(from, to));
  useEffect(() => {
    if (last >= first) reportRange(first, last);
  }, [first, last]);

  function onKeyDown(event: KeyboardEvent<HTMLDivElement>) {
    props.onKeyDown?.(event);
    if (event.defaultPrevented || event.target !== event.currentTarget || count === 0) return;
    if (event.key === 'Enter' && selected >= 0 && onActivate) {
      event.preventDefault();
      return onActivate(selected);
    }
    const page = Math.max(1, Math.floor(rows.height / rowHeight) - 1);
    const target = rowAfterKey(event.key, selected, page);
    if (target === undefined || !onSelect) return;
    event.preventDefault();
    onSelect(Math.max(0, Math.min(count - 1, target)));
  }

  function row(index: number) {
    const { className, style, ...custom } = props.rowProps?.(index) ?? {};
    const attributes: HTMLAttributes<HTMLDivElement> = {
      id: `${id}-${index}`,
      role: ROW_ROLES[role],
      className: classes('virtual-row', className),
      style: { top: rows.topOf(index), height: rowHeight, ...style },
      ...(role !== 'tree' && { 'aria-posinset': index + 1, 'aria-setsize': count }),
      ...(role !== 'list' && { 'aria-selected': index === selected }),
      onMouseDown: ({ detail }) => {
        if (detail === 1) pressed.current = index;
      },
      onClick: ({ detail }) => detail < 2 && onSelect?.(index),
      onDoubleClick: () => onActivate?.(pressed.current ?? index),
      ...custom,
    };
    return (
      <div key={index} {...attributes}>
        {props.renderRow(index)}
      </div>
    );
  }

  const attributes: HTMLAttributes<HTMLDivElement> = {
    role: count > 0 ? role : 'group',
    tabIndex: 0,
    className: classes('virtual', props.className),
    style: { maxHeight: props.height },
    'aria-label': props.label,
    'aria-activedescendant':
      role !== 'list' && selected >= first && selected <= last ? `${id}-${selected}` : undefined,
    onScroll: rows.onScroll,
    onKeyDown,
  };
  return (
    <div ref={rows.scroller} {...attributes}>
      <div className="virtual-extent" style={{ height: rows.extent, minWidth: props.minWidth }}>
        {Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => row(first + at))}
      </div>
    </div>
  );
}

function rowAfterKey(key: string, row: number, page: number): number | undefined {
  const targets: Record<string, number> = {
    ArrowUp: row - 1,
    ArrowDown: row + 1,
    PageUp: row - page,
    PageDown: row + page,
    Home: 0,
    End: Number.POSITIVE_INFINITY,
  };
  return targets[key];
}
