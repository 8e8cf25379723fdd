// The statements that this browser has run, newest first.

const STORAGE_KEY = 'skep.statements';
const KEPT = 50;

export function pastStatements() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY)).filter((item) => typeof item === 'string');
  } catch {
    return [];
  }
}

export function rememberStatement(statement) {
  store([statement, ...pastStatements().filter((past) => past !== statement)].slice(0, KEPT));
}

export function forgetStatements() {
  store([]);
}

function store(statements) {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(statements));
  } catch {
    // Storage is full or switched off. The SQL box works without its history.
  }
}
