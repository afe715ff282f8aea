import { render } from 'preact';
import { App } from './app.tsx';
import { takeKey } from './state/key.ts';
import { followLinks } from './state/location.ts';
import { restoreTheme } from './state/theme.ts';

takeKey();
restoreTheme();
followLinks();
render(<App />, document.getElementById('app') ?? document.body);
