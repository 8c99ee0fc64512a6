import { useHandoff } from '../lib/handoff';
import { useRoute } from '../lib/route';
import { Notice } from '../ui';

/** Keeps a view's example from passing for what the address was once handed. */
export function ForgottenHandoff({ view }: { view: string }) {
  const handed = useHandoff(view);
  const { query } = useRoute();
  if (handed !== undefined || !query.has('from')) return null;
  return (
    <Notice tone="warning" title="This is the example, not what you opened">
      The page keeps what you open only in memory, and no longer has it. Open it again.
    </Notice>
  );
}
