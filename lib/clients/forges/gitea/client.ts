import ky, { type KyInstance } from 'ky';
import { z } from 'zod';
import type { Client, Connection, RepositoryClient } from '../driver.ts';
import { accessSchema, commentSchema, reviewRequest, statusRequest, userSchema } from '../github/schema.ts';
import type { PullRequestDetail } from '../types.ts';
import { labelsSchema, pullRequestSchema } from './schema.ts';
import { mayWrite } from './writers.ts';

export function connect({ apiUrl, secret, fetch }: Connection): Client {
  const api = ky.create({
    prefix: apiUrl,
    headers: { authorization: `Bearer ${secret}` },
    fetch,
    retry: 0,
    timeout: false,
  });
  return {
    account: async () => userSchema.parse(await api.get('user').json()).login,
    gitCredential: async () => ({ username: 'thaw', password: secret }),
    repository: (path) => repository(api, `repos/${path}`),
  };
}

function repository(api: KyInstance, root: string): RepositoryClient {
  async function list(filter: Record<string, string>): Promise<PullRequestDetail[]> {
    const pulls: PullRequestDetail[] = [];
    // By number, since the links name Gitea's public address, which Thaw may not be using.
    for (let page = 1; ; page++) {
      const response = await api.get(`${root}/pulls`, {
        searchParams: { ...filter, sort: 'oldest', limit: 50, page },
      });
      const items = z.array(pullRequestSchema).parse(await response.json());
      pulls.push(...items);
      if (items.length === 0 || !response.headers.get('link')?.includes('rel="next"')) return pulls;
    }
  }

  async function write(method: 'post' | 'patch', path: string, json: object): Promise<void> {
    await api[method](`${root}/${path}`, { json });
  }

  return {
    access: async () => accessSchema.parse(await api.get(root).json()),
    mayWrite: (user) => mayWrite(api, root, user),
    get: async (number) => pullRequestSchema.parse(await api.get(`${root}/pulls/${number}`).json()),
    listOpen: () => list({ state: 'open' }),
    // There is no filter by branch, and a repository's whole history is long.
    listFrom: async (_head, account) => list({ state: 'all', poster: await account() }),
    async create({ draft, title, ...pull }) {
      const json = { ...pull, title: draft ? `WIP: ${title}` : title };
      return pullRequestSchema.parse(await api.post(`${root}/pulls`, { json }).json());
    },
    edit: (number, text) => write('patch', `pulls/${number}`, text),
    close: (number) => write('patch', `pulls/${number}`, { state: 'closed' }),
    async addLabels(number, labels) {
      const path = `issues/${number}/labels`;
      // Gitea passes over a name that it does not know, where the other forges create the label.
      const applied = labelsSchema.parse(await api.post(`${root}/${path}`, { json: { labels } }).json());
      const missing = labels.filter((label) => !applied.some(({ name }) => name === label));
      for (const name of missing) await write('post', 'labels', { name, color: '#ededed' });
      if (missing.length > 0) await write('post', path, { labels: missing });
    },
    requestReview: (number, reviewer) =>
      write('post', `pulls/${number}/requested_reviewers`, reviewRequest(reviewer)),
    // This list is not paged.
    comments: async (number) =>
      z.array(commentSchema).parse(await api.get(`${root}/issues/${number}/comments`).json()),
    addComment: (number, body) => write('post', `issues/${number}/comments`, { body }),
    editComment: (_number, id, body) => write('patch', `issues/comments/${id}`, { body }),
    async deleteBranch(name) {
      const branch = `${root}/branches/${encodeURIComponent(name)}`;
      // Gitea answers 500 to the deletion of a branch that it never had, and 404 to this.
      await api.get(branch);
      await api.delete(branch);
    },
    setStatus: (commit, status) =>
      write('post', `statuses/${encodeURIComponent(commit)}`, statusRequest(status)),
  };
}
