import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../../system/errors.ts';
import { entriesIn, isWithin, parents, real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { entriesOf, isFolder, linksOn, may, onPath } from '../../system/sandbox/mounts.ts';
import { executedBy } from '../../system/sandbox/temporary.ts';
import { spellsKey } from './credentials.ts';
import { homeOf, pathOf, pathsNamed, smallText, xdg } from './folders.ts';
import { SCRIPT, textsBehind } from './scripts.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Toolchains and stores of packages, which tools find without PATH. */
const IN_HOME = words(`
  .nvm .volta .fnm .bun .deno .yarn .pnpm-store .node_modules .pyenv .virtualenvs .local/lib .local/lib64
  .local/libexec .local/include .local/pipx .conda/envs .cargo/env .asdfrc
  .rustup sdk .rbenv .rvm .gem .asdf .sdkman .jdks .ivy2/cache .sbt/boot .dotnet .nuget/packages .ghcup .stack .cabal/store
  .cabal/packages .opam .pub-cache .mix .hex/packages .julia/packages .julia/artifacts .nix-profile .tool-versions
  Library/Python Library/pnpm Library/Caches/ms-playwright Library/Caches/Cypress Library/Caches/pypoetry`);
const IN_DATA = words('uv/python uv/tools pipx mise fnm pnpm virtualenvs hatch pdm gem');
/** Variables that name a part of a toolchain, or the certificates that it trusts. */
const NAMED_BY = words(`
  NVM_DIR VOLTA_HOME FNM_DIR BUN_INSTALL PNPM_HOME COREPACK_HOME NODE_PATH npm_config_prefix NPM_CONFIG_PREFIX
  PLAYWRIGHT_BROWSERS_PATH PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYTHONHOME PIPX_HOME UV_PYTHON_INSTALL_DIR
  MAMBA_ROOT_PREFIX CONDA_ENVS_PATH WORKON_HOME MISE_STATE_DIR
  UV_TOOL_DIR UV_PROJECT_ENVIRONMENT PIP_FIND_LINKS RUSTUP_HOME GOROOT JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME CLASSPATH
  ANDROID_HOME ANDROID_SDK_ROOT ANDROID_NDK_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_ROOT PERL5LIB ASDF_DIR ASDF_DATA_DIR
  MISE_DATA_DIR CUDA_HOME VCPKG_ROOT LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH
  NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT AWS_CA_BUNDLE
  CODEX_CA_CERTIFICATE`);
const PROGRAM_NAMED_BY = words('SHELL CC CXX RUSTC_WRAPPER CHROME_BIN PUPPETEER_EXECUTABLE_PATH');

const PROGRAMS_FOLDER = /^(s?bin|\.bin|shims|libexec)$/;
/** Shows that a folder is a tool's own. */
const OF_A_TOOL = /^(lib(64|exec)?|share|pyvenv\.cfg|conda-meta|node_modules|package\.json|VERSION)$/;
/** What a program may need beside it, in a folder that also holds other things. */
const RUNTIME = /^(lib\w*|node_modules|package\.json|[^.].*\.(so[.\d]*|jar|py|[cm]?js|rb))$/;
/** The system's own folders lead into nobody's home, and are large. */
const NOT_SEARCHED = /^(\/usr)?\/s?bin$|^\/mnt\/c\//;
/** The scripts of a check lead on to the whole project, which is too much to read. */
const NEAREST_SCRIPTS = 8;

/** Finds what the user's programs need of the folders that a sandbox hides. */
export class Tools {
  /** The paths to show, as they are reached. */
  readonly found = new Set<string>();
  /** The user's own scripts that have a key in their text, as they are reached. */
  readonly withKeys = new Set<string>();
  private readonly done = new Set<string>();

  constructor(
    private readonly env: Env,
    private readonly hidden: string[],
  ) {}

  /** What any command may start. */
  addInstalled(): this {
    const { env } = this;
    const named = (name: string): string[] => onPath(env[name]);
    const folders = [
      ...IN_HOME.map((name) => path.join(homeOf(env), name)),
      ...IN_DATA.map((name) => path.join(xdg(env, 'XDG_DATA_HOME'), name)),
      // Without its record of trust, mise refuses a project's settings.
      path.join(xdg(env, 'XDG_STATE_HOME'), 'mise/trusted-configs'),
      ...NAMED_BY.flatMap(named),
    ];
    for (const folder of folders) this.addFolder(folder);
    for (const folder of named('PATH')) this.addPrograms(folder);
    for (const program of [process.execPath, ...PROGRAM_NAMED_BY.flatMap(named)]) this.addProgram(program);
    return this;
  }

  /** What a command of the user's takes from a toolchain, itself or by its scripts: a program, or an environment. Returns their text. */
  addUsedBy(command: string, cwd: string): string {
    const text = textsBehind(command, cwd, this.env, NEAREST_SCRIPTS).join('\n');
    for (const file of pathsNamed(text, cwd, this.env)) {
      const environment = [...parents(file).slice(1), file].find(isEnvironment);
      if (environment) this.addFolder(environment);
    }
    for (const file of executedBy(text).map((word) => pathOf(word, cwd, this.env)))
      if (PROGRAMS_FOLDER.test(path.basename(path.dirname(file)))) this.addProgram(file);
    return text;
  }

  /** A folder, and what the programs in it need, such as a virtual environment's interpreter. */
  private addFolder(folder: string): void {
    if (this.show(folder)) this.search(path.join(folder, 'bin'));
  }

  addProgram(file: string): void {
    const program = this.isNew('program', file) && real(file);
    if (!program || isFolder(program)) return;
    if (!SCRIPT.test(program) && !may(program, fs.constants.X_OK)) return;
    this.show(file, program);
    if (!this.isHidden(program)) return;
    const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
    const folder = path.dirname(program);
    if (modules) this.show(modules);
    else if (PROGRAMS_FOLDER.test(path.basename(folder))) this.addPrograms(folder);
    else this.addAround(folder);
    // A launcher names its interpreter, or the program that it stands for.
    const text = smallText(program);
    if (!text.startsWith('#!')) return;
    for (const word of executedBy(text.slice(2))) this.addProgram(pathOf(word, folder, this.env));
    if (!modules && !isEnvironment(path.dirname(folder)) && spellsKey(text)) this.withKeys.add(file);
  }

  private addPrograms(folder: string): void {
    const place = this.isNew('programs', folder) && real(folder);
    if (!place) return;
    this.show(folder, place);
    if (this.isHidden(place) && PROGRAMS_FOLDER.test(path.basename(place))) this.addAround(path.dirname(place));
    this.search(place);
  }

  private search(folder: string): void {
    if (NOT_SEARCHED.test(folder) || !this.isNew('search', folder)) return;
    const isHidden = this.isHidden(real(folder) ?? folder);
    for (const entry of entriesIn(folder)) {
      const file = path.join(folder, entry.name);
      // A link to a neighbour leads nowhere that the neighbour does not.
      if (isHidden || (entry.isSymbolicLink() && tried(() => fs.readlinkSync(file))?.includes('/')))
        this.addProgram(file);
    }
  }

  /** A tool's own folder is shown whole. Of one like ~/work, only what looks like a part of a program. */
  private addAround(folder: string): void {
    if (this.hidden.includes(folder) || !this.isNew('around', folder)) return;
    const names = entriesOf(folder).map((file) => path.basename(file));
    const isTop = this.hidden.includes(path.dirname(folder)) && !path.basename(folder).startsWith('.');
    const isInData = path.dirname(folder) === real(xdg(this.env, 'XDG_DATA_HOME'));
    const isMixed = /dotfiles$/.test(folder) || (isTop && !isInData && !names.some((name) => OF_A_TOOL.test(name)));
    if (!isMixed) this.addFolder(folder);
    else for (const name of names) if (RUNTIME.test(name)) this.show(path.join(folder, name));
  }

  /** Hundreds of launchers lead to the same few places. */
  private isNew(step: string, file: string): boolean {
    const before = this.done.size;
    return this.done.add(`${step} ${file}`).size > before;
  }

  private show(file: string, place = real(file)): boolean {
    // A hidden folder itself is nobody's toolchain.
    if (!place || this.hidden.includes(place)) return false;
    // A link in a hidden folder must be there, wherever it leads.
    if (this.isHidden(place) || linksOn(file).some((one) => this.isHidden(one))) this.found.add(path.resolve(file));
    return true;
  }

  private isHidden(file: string): boolean {
    return this.hidden.some((folder) => isWithin(folder, file));
  }
}

function isEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => fs.existsSync(path.join(folder, name)));
}
