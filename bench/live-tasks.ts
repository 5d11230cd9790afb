// Tasks for a live model, written and labelled by a model before any was run. Each names the tools that would do it.
// The even ones are for tuning, and the odd ones for the published figure.

const defineTasks = (server, tasks) =>
  tasks.map(([task, ...tools]) => ({ task, tools: tools.map(name => (server ? `mcp__${server}__${name}` : name)) }))

export const LIVE_TASKS = [
  ...defineTasks('', [
    ['List my background jobs.', 'job_list'],
    ['Is any background job still running?', 'job_list'],
    ['What is the current goal of this session?', 'get_goal'],
    ['Which subagents of yours are there right now?', 'list_agents'],
    ['Search the web for the release date of Node 24.', 'web_search'],
    ['Look up on the web who maintains the Ink library.', 'web_search'],
  ]),
  ...defineTasks('memory', [
    ['Read the whole knowledge graph.', 'read_graph'],
    ['Search the knowledge graph for "invoices".', 'search_nodes'],
    ['Add an entity named Billing, of type service, to the knowledge graph.', 'create_entities'],
    ['Delete the entity Legacy from the knowledge graph.', 'delete_entities'],
    ['In the knowledge graph, record the relation that Shop depends_on Billing.', 'create_relations'],
    ['Add the observation "runs on port 80" to the entity Shop in your memory graph.', 'add_observations'],
    ['Open the nodes Shop and Billing in the knowledge graph.', 'open_nodes'],
    ['Show me everything that is stored in your memory graph.', 'read_graph'],
  ]),
  ...defineTasks('github', [
    ['Show issue 12 of the GitHub repository acme/shop.', 'get_issue'],
    ['List the open issues of acme/shop on GitHub.', 'list_issues', 'search_issues'],
    ['Open a GitHub issue in acme/shop with the title "Totals are wrong".', 'create_issue'],
    ['Comment "Fixed" on issue 7 of acme/shop on GitHub.', 'add_issue_comment'],
    ['List the latest commits of the GitHub repository acme/blog.', 'list_commits'],
    ['Search GitHub for repositories about terminal tables.', 'search_repositories'],
    ['Which files does pull request 31 of acme/shop on GitHub change?', 'get_pull_request_files'],
    ['List the pull requests of acme/blog on GitHub.', 'list_pull_requests'],
    ['Fork the GitHub repository acme/shop.', 'fork_repository'],
    ['Create the branch fix-totals in the GitHub repository acme/shop.', 'create_branch'],
    ['Merge pull request 31 of acme/shop on GitHub.', 'merge_pull_request'],
    ['Show the reviews of pull request 8 in acme/blog on GitHub.', 'get_pull_request_reviews'],
    ['Search GitHub code for "roundTotal".', 'search_code'],
    ['Create a new GitHub repository named notes.', 'create_repository'],
  ]),
  ...defineTasks('playwright', [
    ['Open https://shop.example.test in the browser.', 'browser_navigate'],
    ['Take a screenshot of the page in the browser.', 'browser_take_screenshot'],
    ["Show the browser's console messages.", 'browser_console_messages'],
    ['Resize the browser window to 800 by 600.', 'browser_resize'],
    ['Go back to the previous page in the browser.', 'browser_navigate_back'],
    ['Press the Escape key in the browser.', 'browser_press_key'],
    ["List the browser's open tabs.", 'browser_tabs'],
    ['List the network requests that the page in the browser has made.', 'browser_network_requests'],
    ["Save the browser's page as a PDF.", 'browser_pdf_save'],
    ['Close the browser.', 'browser_close'],
  ]),
  ...defineTasks('filesystem', [
    ['Which directories is the filesystem server allowed to access?', 'list_allowed_directories'],
    ['Ask the filesystem server for the directory tree of the folder src.', 'directory_tree'],
  ]),
  ...defineTasks('', [
    ['What is 17 times 3?'],
    ['Explain in one sentence what a mutex is.'],
    ['Read the file notes.txt.'],
    ['What does src/total.js export?'],
    ['Find every .js file in this project.'],
    ['Which files mention "discount"?'],
    ['Create a file hello.txt that says hello.'],
    ['Run `pwd` and tell me the result.'],
    ['Translate "good morning" into French.'],
    ['Make a to-do list with two items: write tests, and ship.'],
  ]),
]
