import { type ReactNode, useEffect, useRef } from 'react';
import { classes } from '../lib/classes';
import { IconButton } from './Button';
import { Panel } from './Panel';

interface Props {
  title: string;
  meta?: ReactNode;
  actions?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A modal panel, open for as long as it is rendered. Escape closes it and gives focus back. */
export function Dialog({ title, meta, actions, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const allActions = (
    <>
      {actions}
      <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
    </>
  );
  return (
    <dialog
      ref={dialog}
      className={classes('dialog', wide && 'dialog-wide')}
      aria-label={title}
      closedby="any"
      onClose={onClose}
    >
      <Panel title={title} meta={meta} actions={allActions}>
        {children}
      </Panel>
    </dialog>
  );
}
