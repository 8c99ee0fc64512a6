import type { Paste, Reading, Subject } from 'kafka-xray';
import { bytesHref, type Handed } from '../../components/bytes/links';
import type { FieldNode } from '../../components/bytes/tree';
import { handOff } from '../../lib/handoff';
import { Button, CopyButton } from '../../ui';

interface Props {
  paste: Paste;
  reading: Reading;
  selected: FieldNode | undefined;
  isMasked: boolean;
  isStated: boolean;
}

/** Build edits one thing at a time: of several frames or batches, the one that is selected. */
function editable(bytes: Uint8Array, subject: Subject, selected: FieldNode | undefined): Handed {
  let top: FieldNode | undefined;
  for (let node = selected; node; node = node.parent) top = node.role === 'group' ? top : node;
  if (top?.type !== 'Frame' && !(top?.type === 'Batch' && subject.kind === 'batches'))
    return { bytes, as: subject };
  const [, api, version] = /^(\w+)Response v(\d+)$/.exec(top.value) ?? [];
  const as: Subject = api ? { kind: 'response', api, apiVersion: Number(version) } : subject;
  return { bytes: bytes.slice(top.start, top.end), as };
}

export function Actions({ paste, reading, selected, isMasked, isStated }: Props) {
  function edit() {
    const handed = editable(paste.bytes, reading.subject, selected);
    // A link survives a reload, but would leave a secret in the browser's history.
    const link = reading.secrets.length === 0 && bytesHref('build', handed.bytes, handed.as);
    if (link) location.assign(link);
    else handOff('build', handed);
  }

  function shareLink(): string {
    if (isMasked) throw new Error('A link would hold the secret. Show secrets first to share it anyway.');
    // A guess from the bytes alone is made again, and called a guess, by whoever opens the link.
    const link = bytesHref('inspect', paste.bytes, isStated || paste.hint.name ? reading.subject : undefined);
    if (!link) throw new Error('These bytes are too many for a link. Send the file instead.');
    return new URL(link, location.href).href;
  }

  const look = { size: 'small', variant: 'quiet' } as const;
  return (
    <>
      <Button
        {...look}
        icon="edit"
        disabled={isMasked}
        title={isMasked ? 'Show secrets first' : undefined}
        onClick={edit}
      >
        Edit in Build
      </Button>
      <CopyButton {...look} icon="link" label="Copy link" text={shareLink} />
    </>
  );
}
