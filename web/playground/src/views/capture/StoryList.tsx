import { formatCount } from '../../lib/format';
import { Icon, Panel, VirtualList } from '../../ui';
import { TONE_ICONS } from '../../ui/Notice';
import { FINDINGS, type Story } from './stories';

interface Props {
  stories: Story[];
  /** None stands for all frames, which is the first row. */
  selected?: Story;
  onSelect: (story?: Story) => void;
}

export function StoryList({ stories, selected, onSelect }: Props) {
  return (
    <Panel flush title="Producers and members" meta={formatCount(stories.length)}>
      <VirtualList
        label="Producers and members"
        count={stories.length + 1}
        rowHeight={30}
        height={316}
        selected={selected ? stories.indexOf(selected) + 1 : 0}
        onSelect={(index) => onSelect(stories[index - 1])}
        renderRow={(index) => <StoryRow story={stories[index - 1]} />}
      />
    </Panel>
  );
}

function StoryRow({ story }: { story?: Story }) {
  const finding = story?.finding && FINDINGS[story.finding.kind];
  return (
    <div className="capture-story" title={story && `${story.name}: ${story.description}`}>
      <strong className="truncate">{story?.name ?? 'All frames'}</strong>
      <span className="truncate muted small">{story?.description}</span>
      {finding && finding.tone !== 'info' && (
        <span
          className={`capture-${finding.tone}`}
          role="img"
          aria-label={finding.title}
          title={finding.title}
        >
          <Icon name={TONE_ICONS[finding.tone]} size={14} />
        </span>
      )}
    </div>
  );
}
