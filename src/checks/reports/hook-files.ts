import ava from './hooks/ava.cjs?raw';
import cargoPart from './hooks/cargo-part.cjs?raw';
import goPart from './hooks/go-part.cjs?raw';
import goTest from './hooks/go-test.cjs?raw';
import jest from './hooks/jest.cjs?raw';
import jestSequencer from './hooks/jest-sequencer.cjs?raw';
import log from './hooks/log.cjs?raw';
import mocha from './hooks/mocha.cjs?raw';
import mochaPart from './hooks/mocha-part.cjs?raw';
import nodeTest from './hooks/node-test.cjs?raw';
import nodeTestPart from './hooks/node-test-part.cjs?raw';
import observe from './hooks/observe.cjs?raw';
import part from './hooks/part.cjs?raw';
import pythonLog from './hooks/pawl_log.py?raw';
import pythonPart from './hooks/pawl_part.py?raw';
import pytest from './hooks/pawl_pytest.py?raw';
import unittest from './hooks/pawl_unittest.py?raw';
import preload from './hooks/preload.cjs?raw';
import sitecustomize from './hooks/sitecustomize.py?raw';
import skip from './hooks/skip.cjs?raw';
import stages from './hooks/stages.cjs?raw';
import tape from './hooks/tape.cjs?raw';
import uvu from './hooks/uvu.cjs?raw';
import vitest from './hooks/vitest.cjs?raw';
import vitestLoader from './hooks/vitest-loader.mjs?raw';

export const HOOKS = {
  'ava.cjs': ava,
  'cargo-part.cjs': cargoPart,
  'go-part.cjs': goPart,
  'go-test.cjs': goTest,
  'jest.cjs': jest,
  'jest-sequencer.cjs': jestSequencer,
  'log.cjs': log,
  'mocha.cjs': mocha,
  'mocha-part.cjs': mochaPart,
  'node-test.cjs': nodeTest,
  'node-test-part.cjs': nodeTestPart,
  'observe.cjs': observe,
  'part.cjs': part,
  'preload.cjs': preload,
  'skip.cjs': skip,
  'stages.cjs': stages,
  'tape.cjs': tape,
  'uvu.cjs': uvu,
  'vitest.cjs': vitest,
  'vitest-loader.mjs': vitestLoader,
  'sitecustomize.py': sitecustomize,
  'pawl_log.py': pythonLog,
  'pawl_part.py': pythonPart,
  'pawl_unittest.py': unittest,
  'pawl_pytest.py': pytest,
  // As an entry point the plugin is merely absent when a command replaces PYTHONPATH. With `-p`, pytest would crash.
  'pawl_pytest-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: pawl-pytest\nVersion: 1\n',
  'pawl_pytest-1.dist-info/entry_points.txt': '[pytest11]\npawl = pawl_pytest\n',
};
