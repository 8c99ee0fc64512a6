import { createRoot } from 'react-dom/client';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/surfaces.css';
import './styles/outcomes.css';
import { App } from './shell/App';
import { restoreTheme } from './shell/ThemeToggle';

restoreTheme();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
