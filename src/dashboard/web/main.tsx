import { render } from 'preact';
import { App } from './app.tsx';
import { followLinks } from './state/location.ts';
import { restoreTheme } from './state/theme.ts';

restoreTheme();
followLinks();
render(<App />, document.getElementById('app') ?? document.body);
