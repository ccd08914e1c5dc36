import './styles/base.css';
import './styles/parts.css';
import './styles/views.css';
import './styles/chart.css';
import { render, type VNode } from 'preact';
import { Attempt } from './attempt.tsx';
import { Home } from './home.tsx';
import { followPlaces } from './place.ts';
import { Run } from './run.tsx';

/** The places are `#/`, `#/RUN` and `#/RUN/ATTEMPT`, whose query may name a test. */
function App({ place }: { place: string }): VNode {
  const [, run, n, query = ''] = place.match(/^#\/([\d.-]+)(?:\/(\d+)(?:\?(.*))?)?$/) ?? [];
  const [list, item] = run?.split('.') ?? [];
  return (
    <>
      <nav class="top" aria-label="Where you are">
        <a href="#/" class="brand">
          <img src="icon.svg" alt="" width="24" height="24" />
          Pawl
        </a>
        {list && <a href={`#/${list}`}>{list}</a>}
        {item && <a href={`#/${run}`}>Item {item}</a>}
        {n && <span>Attempt {n}</span>}
      </nav>
      <main key={place} tabIndex={-1}>
        {run ? n ? <Attempt run={run} n={Number(n)} query={query} /> : <Run run={run} /> : <Home />}
      </main>
    </>
  );
}

followPlaces(() => render(<App place={location.hash} />, document.body));
