import type { KeyboardEvent, MouseEvent } from 'react';
import { classes } from '../../lib/classes';
import { Icon, VirtualList } from '../../ui';
import { colourOf, type FieldNode } from './tree';

interface Props {
  label: string;
  rows: FieldNode[];
  rootCount: number;
  height: number | string;
  selected?: FieldNode;
  hovered?: FieldNode;
  onSelect: (node: FieldNode) => void;
  onHover: (node: FieldNode | undefined) => void;
  onExpand: (node: FieldNode, expanded: boolean) => void;
}

const ROW_HEIGHT = 26;

export function FieldTree(props: Props) {
  const { rows, selected, onSelect, onExpand } = props;

  function atRow<Result>(use: (node: FieldNode) => Result) {
    return (index: number) => rows[index] && use(rows[index]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!selected || event.altKey) return;
    if (event.key === 'ArrowRight') {
      if (!selected.expanded) onExpand(selected, true);
      else if (selected.children?.[0]) onSelect(selected.children[0]);
    } else if (event.key === 'ArrowLeft') {
      if (selected.expanded) onExpand(selected, false);
      else if (selected.parent) onSelect(selected.parent);
    } else return;
    event.preventDefault();
  }

  function rowProps(index: number) {
    const node = rows[index];
    if (!node) return {};
    return {
      className: classes('bytes-field', colourOf(node), node === props.hovered && 'bytes-field-hovered'),
      'aria-level': node.depth + 1,
      'aria-posinset': node.index + 1,
      'aria-setsize': node.parent?.children?.length ?? props.rootCount,
      'aria-expanded': node.hasChildren ? node.expanded : undefined,
      onMouseEnter: () => props.onHover(node),
      onMouseLeave: () => props.onHover(undefined),
      onClick({ target, detail }: MouseEvent) {
        onSelect(node);
        const onToggle = target instanceof Element && target.closest('.bytes-toggle');
        if (onToggle || detail === 2) onExpand(node, !node.expanded);
      },
      onDoubleClick: undefined,
    };
  }

  return (
    <VirtualList
      role="tree"
      label={props.label}
      count={rows.length}
      rowHeight={ROW_HEIGHT}
      height={props.height}
      selected={selected ? rows.indexOf(selected) : null}
      onSelect={atRow(onSelect)}
      onActivate={atRow((node) => onExpand(node, !node.expanded))}
      onKeyDown={onKeyDown}
      rowProps={rowProps}
      renderRow={atRow((node) => <FieldRow node={node} />)}
    />
  );
}

function FieldRow({ node }: { node: FieldNode }) {
  return (
    <>
      <span className="bytes-indent" style={{ width: `calc(${node.depth} * var(--bytes-indent))` }} />
      {node.hasChildren ? (
        <span className="bytes-toggle">
          <Icon name={node.expanded ? 'down' : 'right'} size={14} />
        </span>
      ) : (
        <span className="bytes-swatch" />
      )}
      <span className="bytes-name">{node.name}</span>{' '}
      <span className="bytes-summary truncate">
        <span className={node.hasChildren ? 'muted' : 'bytes-value'}>{node.value}</span>{' '}
        {node.meaning && <span className="bytes-meaning">{node.meaning}</span>}{' '}
        {node.fault && <span className="bytes-problem">{node.fault.message}</span>}
      </span>{' '}
      <span className="bytes-type">{node.type}</span>
    </>
  );
}
