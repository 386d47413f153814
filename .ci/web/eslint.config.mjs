import js from '@eslint/js';

// The files are joined into one script and share its names, so tsc is what finds undefined ones.
export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: 'script' },
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': ['error', { property: 'innerHTML' }, { property: 'insertAdjacentHTML' }],
    },
  },
];
