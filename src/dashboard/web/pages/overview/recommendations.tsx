import type { JSX } from 'preact';
import { FEWEST_RUNS } from '../../../../analytics/recommendations.ts';
import type { Report } from '../../../../analytics/report.ts';
import { Verbatim } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { Icon } from '../../parts/icon.tsx';
import { Prose, Quoted } from '../../parts/quoted.tsx';

export function Recommendations({ report: { recommendations, runs } }: { report: Report }): JSX.Element {
  if (recommendations.length === 0) {
    const why =
      runs < FEWEST_RUNS
        ? `They need at least ${FEWEST_RUNS} runs to go on.`
        : 'Nothing in these figures calls for a change.';
    return <Card title="No recommendations" about={why} />;
  }
  return (
    <Card title="Recommendations">
      <ul class="advice">
        {recommendations.map(({ finding, advice, config }) => (
          <li key={finding}>
            <Icon name="bulb" />
            <div>
              <strong>
                <Quoted text={finding} />
              </strong>
              <p class="dim">
                <Prose text={advice} />
              </p>
            </div>
            {config && <Verbatim text={config} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}
