import { DiagnosticSeverity } from 'vscode-languageserver-types';

export interface Settings {
  slowTxn: { informationMs: number; warningMs: number; errorMs: number };
  /** By diagnostic code. */
  severities: Map<string, DiagnosticSeverity | 'off'>;
}

const SEVERITIES = new Map<unknown, DiagnosticSeverity | 'off'>([
  ['error', DiagnosticSeverity.Error],
  ['warning', DiagnosticSeverity.Warning],
  ['information', DiagnosticSeverity.Information],
  ['info', DiagnosticSeverity.Information],
  ['hint', DiagnosticSeverity.Hint],
  ['off', 'off'],
]);

/** Reads the `apiserverLog` section. Whatever is missing or of the wrong type takes its default. */
export function readSettings(section: unknown): Settings {
  const { slowTxn, severities } = asRecord(section);
  const threshold = (key: string, defaultMs: number): number => {
    const value = asRecord(slowTxn)[key];
    return typeof value === 'number' && value >= 0 ? value : defaultMs;
  };
  const overrides: Settings['severities'] = new Map();
  for (const [code, name] of Object.entries(asRecord(severities))) {
    const severity = SEVERITIES.get(name);
    if (severity) overrides.set(code, severity);
  }
  return {
    slowTxn: {
      informationMs: threshold('informationMs', 100),
      warningMs: threshold('warningMs', 500),
      errorMs: threshold('errorMs', 5000),
    },
    severities: overrides,
  };
}

function asRecord(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}
