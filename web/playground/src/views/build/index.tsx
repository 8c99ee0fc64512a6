import { useMemo, useState } from 'react';
import { bytesFromParams, type Handed, subjectFromParams } from '../../components/bytes';
import { useHandoff } from '../../lib/handoff';
import { useRoute } from '../../lib/route';
import { Button, ErrorNotice, LinkButton, Notice, View } from '../../ui';
import { Builder, type Work } from './Builder';
import { OPENING } from './examples';
import { openBytes } from './open';
import './build.css';

function startingPoint(
  query: URLSearchParams,
  handed: Handed | undefined,
): { work?: Work; hasSecrets?: boolean; error?: unknown } {
  try {
    const bytes = handed?.bytes ?? bytesFromParams(query);
    if (!bytes) return { work: { draft: OPENING } };
    const { draft, hasSecrets, hadBadCrc } = openBytes(bytes, handed ? handed.as : subjectFromParams(query));
    const compare = query.get('compare') ?? '';
    return {
      work: {
        draft,
        hadBadCrc,
        compareWith: /^\d{1,3}$/.test(compare) && draft.name ? Number(compare) : undefined,
      },
      hasSecrets,
    };
  } catch (error) {
    return { error };
  }
}

export default function BuildView() {
  const { query } = useRoute();
  const handed = useHandoff('build') as Handed | undefined;
  const start = useMemo(() => startingPoint(query, handed), [query, handed]);
  const [revealed, setRevealed] = useState<Work>();
  const { work, hasSecrets, error } = start;

  if (work && (!hasSecrets || revealed === work)) return <Builder key={query.toString()} start={work} />;
  return (
    <View title="Build">
      {work ? (
        <Notice
          tone="warning"
          title="This message holds a secret"
          actions={<Button onClick={() => setRevealed(work)}>Show it and edit</Button>}
        >
          The form shows every value, passwords and tokens too.
        </Notice>
      ) : (
        <ErrorNotice
          title="These bytes cannot be edited"
          error={error}
          actions={<LinkButton href="#/build">Start afresh</LinkButton>}
        />
      )}
    </View>
  );
}
