// Who is looking, and at which project.

/** @import { Me, Project } from './types.js' */
import { get } from './api.js';
import { route } from './route.js';

/** @type {{me: Me, projects: Project[]}} */
export const viewer = { me: { name: '', agent: false, local: false, grants: [], version: '' }, projects: [] };

export async function identify() {
  viewer.me = await get('me');
  await listProjects();
}

export async function listProjects() {
  viewer.projects = (await get('projects')).projects;
}

/** @param {string | undefined} key */
export function projectCalled(key) {
  return viewer.projects.find((p) => p.project === key) ?? viewer.projects.find((p) => p.aliases.includes(key ?? ''));
}

/** Returns the key of the chosen project, or undefined for all of them. */
export function chosen() {
  const named = route().params.project;
  if (named) return named === 'all' ? undefined : named;
  return (viewer.projects.length === 1 ? viewer.projects[0] : viewer.projects.find((p) => p.here))?.project;
}

/**
 * Returns as much of the end of a project's remote or folder as tells it from the others.
 * @param {string} key
 */
export function projectName(key) {
  const project = projectCalled(key);
  if (!project || project.chat) return project?.name ?? '';
  const parts = (/** @type {Project} */ p) => p.name.split(/[\\/]/).filter(Boolean);
  for (let n = 1; n < parts(project).length; n++) {
    const end = (/** @type {Project} */ p) => parts(p).slice(-n).join('/');
    if (!viewer.projects.some((other) => other !== project && end(other) === end(project))) return end(project);
  }
  return project.name;
}

/**
 * The server has the last word on this. It only keeps buttons from those who could not use them.
 * @param {string} key a project's, or "" for what holds in every project
 * @param {'write' | 'review'} [right]
 */
export function may(key, right = 'review') {
  const { local, agent, grants } = viewer.me;
  const granted = grants.some((g) => (g.project === '*' || g.project === key) && (g.right === right || g.right === 'review'));
  return local || (granted && !(agent && right === 'review'));
}
