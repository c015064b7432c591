# What the reference says of a key after its schema's description, if it has one. Links and longer
# texts stand here so that no Worker carries them. `*` is any name, and `[]` is an item of a list.
define: See [rules](../rules.md).
models: These are the [models](../models.md), by name.
routes: Each [splits traffic](../models.md#ab-tests-splitting-traffic-with-routes) between models.
tools: These are the [tools](../tools.md) that agents and graphs can call.
groups: Each offers [several tools as one](../tools.md#mcp-servers-and-groups).
mcp: These are the [MCP servers](../tools.md#mcp-servers-and-groups) whose tools may be called.
agents: Each [agent](../agents.md) is a model with instructions, tools and limits.
graphs: Each [graph](../graphs.md) is a fixed flow of steps.
knowledge: These are the [bases of articles](../knowledge.md) to answer from.
schedules: These tasks [start at set times](../schedules.md).
webhooks: Each [webhook](../operations.md#webhooks) is sent the events that it lists.
traces: Each turn is sent here as an [OpenTelemetry trace](../operations.md#opentelemetry-traces).
desk: This says when [staff](../staff.md) are at work, and what their [teams](../teams.md) are.
redact: These patterns are [masked in the results of tools](tools.md#boundaries).
redact[].pattern: Whatever matches this regular expression is masked.
redactInput: It takes the same rules as `redact`. See [masking](../security.md#masking-personal-data-pii-in-messages).
hosts: Requests may go only to these hosts, such as `shop.example` or `"*.acme.example"`. Without it, they may go to any.
askTimeoutSeconds: An ask [expires](../operations.md#timeouts-retention-and-rate-limits) after this long. Without it, a user's approval expires after a day, and other asks never do.
retentionDays: See [what is spared](../operations.md#timeouts-retention-and-rate-limits).
onLimit: At a limit, a task will either stop, or ask staff whether to go on. Agents and graphs inherit this.
runningTasks: "[Users take turns](operations.md#queues)."
confirmWords: A user [approves a call](../api.md#confirming-in-words) with a message that has only these.
publicUrl: Links in mail and in a help desk begin with it too. The default is the address at which the task was started.
daily: It takes `modelCalls`, `tokens` and `costUsd`. See [daily budgets](../operations.md#daily-budgets).
userDaily: It takes the same keys as `daily`.
limits.modelCalls: It may make this many calls to models.
limits.toolCalls: It may make this many calls to tools.
limits.tokens: It may use this many tokens.
limits.costUsd: Its models may cost this many US dollars.
userRate.perMinute: A user may send this many in a minute, and then gets 429.

models.*.baseUrl: This is the provider's address, as a template over `env`.
models.*.model: This is the provider's name for the model, as a template over `env`.
models.*.apiKey: This is the key, as a template over `env`.
models.*.headers: Each is a template over `env`.
models.*.api: See [how it is chosen](../models.md#which-api).
models.*.contextTokens: This is the size of the model's context window. Set it for Ollama, which cuts a long prompt short without saying so.
models.*.maxOutputTokens: One reply may have this many tokens, including its thinking. The default grows by any `budget_tokens`, and is raised for a model that needs more.
models.*.price: A `costUsd` limit needs it.
models.*.price.input: This is the price of the prompt.
models.*.price.output: This is the price of the reply.
models.*.price.cachedInput: This is the price of what is read from the cache. The default is `input`.
models.*.price.cacheWrite: This is the price of what is written to the cache. The default is `input`.
models.*.params: These are passed on to the provider, such as `temperature`. Troika sets none of its own.
models.*.timeoutSeconds: A keep-alive comment counts as a sign of life.
models.*.retries: This many attempts may follow [one that fails](models.md#when-a-call-fails).
models.*.fallback: This model takes over [when a call fails](models.md#when-a-call-fails).
models.*.rate: This limits calls across all tasks. Further calls wait, and [users take turns](operations.md#queues). A change also applies to the calls that are already waiting.
models.*.rate.concurrency: This many calls may run at once.
models.*.rate.perMinute: This many may leave in a minute. It is a token bucket that holds one minute's allowance, so after a quiet minute that many may leave at once.
models.*.dialect: This describes the [quirks of a provider](models.md#dialects). Each key is guessed unless you set it.
models.*.dialect.maxTokensField: The limit on output is sent under this name. OpenAI gets `max_completion_tokens`.
models.*.dialect.emptyContent: Workers AI gets `text`.
models.*.dialect.reasoning: It is `always` for DeepSeek and Kimi, `turn` for R1, and `never` for Groq.
models.*.dialect.callIds: The ids of calls may be of any form, or must suit Mistral or Kimi. Those two get their own.
models.*.dialect.thoughtSignatures: The model needs its thought signatures back. It is true for Gemini.
models.*.dialect.plainSchemas: The model takes only simple schemas. It is true for Gemini and Kimi.
models.*.dialect.startsInThink: The reply begins inside a `<think>` tag that was never opened. It is never guessed.
models.*.dialect.streamUsage: The stream is asked to report usage. It is false for Mistral.
models.*.dialect.encryptedReasoning: It is false for GPT-4 and older, which refuse that.
models.*.dialect.cacheBreakpoints: It is true for GPT-6.2 and later.
models.*.dialect.imageDetail: That bounds what an image costs, and Responses always is. It is true for OpenAI's models.
models.*.dialect.pdfPart: Gemini gets `image_url`, except at OpenRouter.
routes.*.by: The same user, or the same task, always gets the same model.
routes.*.split: This gives each model its share.

tools.*.description: This tells the model what the tool does.
tools.*.parameters: This is the JSON Schema of the arguments. Its defaults are filled in at any depth, and the arguments are then checked against it.
tools.*.effect: An `idempotent` call is a write that is safe to repeat. The default is `write`.
tools.*.approval: This says who must approve a call. The default is `none` for a read, and otherwise `staff`.
tools.*.askWhen: Approval is needed only where this condition holds.
tools.*.approvalMessage: The default names the tool and its arguments.
tools.*.require: These [rules](../rules.md) must hold. Otherwise the call is not made, and the model gets an error.
tools.*.require[].rule: This condition must hold.
tools.*.require[].message: The model is told this if it does not.
tools.*.require[].check: This names [a rule in TypeScript](../rules.md#a-rule-in-typescript).
tools.*.permissions: The turn must hold these. Otherwise the tool is neither offered nor run.
tools.*.timeoutSeconds: One attempt may take this long. The default is 30.
tools.*.retries: This many more attempts may follow the first. The default is 3.
tools.*.verify: This read tool [finds out whether the write happened](../tools.md#making-a-payment-api-safe).
tools.*.fallback: This read tool takes over from a read that has used up its retries.
tools.*.callback: The service may answer 202, and [call back](tools.md#callbacks) later.
tools.*.callbackSeconds: It has this long to do so. The default is 86400.
tools.*.result: This template over `body` and `args` picks the part of the response to keep. The default is all of it.
tools.*.rate: This limits calls across all tasks, with the same keys as a model's `rate`.
tools.*.grounded: See [what grounds a value](rules.md#what-grounds-a-value).
tools.*.stub: With `{calls}`, it [answers only the arguments that are listed](testing.md#a-case).
tools.*.caps.*.per: Upper and lower case count as the same. Without it, all calls count together.
tools.*.caps.*.amount: If it is negative or no number, the call is refused. For a number that is sent as text, write `${double(args.amount)}`.
tools.*.caps.*.max: It is a number or a template. Decimals add exactly.
tools.*.caps.*.days: It may be a fraction, and without it a call counts for ever. If you lengthen it, earlier calls may still end at the old time.
tools.*.caps.*.over: Past the cap, the call is refused, or staff are asked.
tools.*.caps.*.message: The default has the cap's name, and no totals.
tools.*.judge: It takes `{model, criteria}`.
tools.*.http: This describes the request, in templates over `args` and `env`. By default it is a `POST` of the arguments as JSON.
tools.*.http.method: This is the request's method.
tools.*.http.url: This is its address. See [how values are sent](tools.md#how-values-are-sent).
tools.*.http.headers: These may also read `credentials` and `user.secrets`.
tools.*.http.styles: See [lists and maps](tools.md#lists-and-maps).
groups.*.description: This tells the model what the group is for.
groups.*.tools: Calling the group opens these tools.
mcp.*.url: This is the server's Streamable HTTP address.
mcp.*.headers: These can carry a key or an OAuth token.
mcp.*.tools: Only these tools are taken. Each has the keys of [a tool](#tools), but for `http`, `callback` and `callbackSeconds`.
credentials.*.tokenUrl: Tokens are fetched from this address. See [OAuth](../tools.md#signing-in-with-oauth).
credentials.*.clientId: This is the client's id.
credentials.*.clientSecret: This is its secret, as a template over `env`.
credentials.*.scope: A token is asked for with this scope.

agents.*.model: This names one of the config's models or routes.
agents.*.public: Signed-in users may start it. Staff always may.
agents.*.guards: See [guards](../security.md#input-guardrails).
agents.*.guards[].model: This model checks the `criteria`.
agents.*.instructions: This template follows the config's `system` in the system message.
agents.*.tools: These are the tools, groups, knowledge bases, graphs and other agents that it may call.
agents.*.output: The answer is then parsed as JSON and checked. Without it, the answer is plain text.
agents.*.mode: This says how it [thinks between rounds](agents.md#modes).
agents.*.explain: The model's reason for each call and answer is stored in the journal. Users never see it.
agents.*.done: These [check that an answer finishes the job](../agents.md#checking-the-answer-rules-evaluators-and-an-llm-judge).
agents.*.done.require: This [rule](../config.md#expressions) over `calls` and `output` must hold.
agents.*.done.enough: "This is a condition over `calls` and `text`, or `{model, criteria}`. Once it holds, the model must answer, and its tools are withheld with `tool_choice: none`."
agents.*.done.judge: With `{model, criteria}`, that model must clearly pass the answer.
agents.*.done.evaluators: Each has the form `({output, input, calls, user}) => problem`, and none may find a problem.
agents.*.context: This says how a long prompt is [compacted](agents.md#context).
agents.*.context.strategy: This says what replaces the oldest rounds.
agents.*.context.maxTokens: A prompt may grow to this, or to the model's `contextTokens` if that is less.
agents.*.context.embedding: With `recall`, this model finds old passages.
agents.*.limits: The agent [stops](../agents.md#stopping-loops-and-limiting-cost) at these.
agents.*.limits.modelCalls: It stops if the next call would pass this many calls to models.
agents.*.limits.toolCalls: It stops if the next call would pass this many calls to tools.
agents.*.limits.tokens: It stops if the next call would pass this many tokens.
agents.*.limits.costUsd: It stops if the next call would pass this many US dollars.
agents.*.limits.rounds: It stops after this many rounds.
agents.*.limits.repeats: It stops when the same call has given the same result this many times, even with other calls in between.
agents.*.limits.staleRounds: It stops when this many rounds in a row have brought no new result and no new write.
agents.*.onLimit: This replaces the config's `onLimit`.
agents.*.followUp.afterSeconds: The silence must last this long.
agents.*.outputGuards: See [output guards](../output-guards.md).
agents.*.outputGuards[].model: This model checks the `criteria`.

graphs.*.description: This tells callers, and agents that use it as a tool, what it is for.
graphs.*.public: Signed-in users may start it. Staff always may.
graphs.*.guards: They are written as an agent's are.
graphs.*.limits: This budget has the same keys as [the task's](#limits).
graphs.*.onLimit: This replaces the config's `onLimit`.
graphs.*.start: The graph begins at this node.
graphs.*.nodes: These are its [nodes](#nodes), by name. Each has one of the keys `agent`, `tool`, `graph`, `switch`, `parallel`, `map`, `human`, `value`, `sleep` and `fail`, which gives its type.
nodes.agent: It runs this agent with a fresh context. Its result is the answer.
nodes.tool: It makes one call, with `input` as the arguments. Its result is the tool's.
nodes.graph: It runs this subgraph, which has its own state. Its result is that graph's output.
nodes.switch: It goes on by the first `{when, next}` that holds. The last must have no `when`. It has no result.
nodes.parallel: "It runs all of these nodes at once. Its result is `{NAME: result}`."
nodes.map: Its result is a list in the same order.
nodes.do: A `map` runs this node for each `item`.
nodes.human: It asks the question that this template gives. Whoever is asked also sees the node's `input`. Its result is the reply.
nodes.for: A `human` node's question is for them.
nodes.team: A `human` node's question is routed to this [team](../teams.md).
nodes.value: Its result is what this template gives.
nodes.input: It is all that the node gets. For a tool the default is `{}`, and within `do` it is `item`.
nodes.next: The graph goes to this node after a success. With none, or with `end`, the graph ends.
nodes.onError: The graph goes to this node after a failure.
nodes.maxVisits: After this many visits, the graph goes to `onMaxVisits` instead. Without that, it stops at a limit.
nodes.onMaxVisits: The graph goes to this node once `maxVisits` is used up.
nodes.timeoutSeconds: After this long the node fails as `timeout`, unless it has made a write. On a `human` node, this replaces `askTimeoutSeconds`.
nodes.optional: The graph then goes on.
nodes.critical: Otherwise they finish first.
nodes.undo.tool: This tool is called. See [undoing](../graphs.md#undoing-rollback-and-compensation).

visitors.daily: It takes the same keys as `daily`.
visitors.perHour: Past this many in an hour, the address, or its IPv6 /64, gets 429.
visitors.ttlSeconds: A token lasts this long. A visitor who stays away for longer can no longer reach their chats.
visitors.turnstileSecret: This is a template over `env`. With it, the request for a visitor must carry a [Turnstile](https://developers.cloudflare.com/turnstile/) token as `turnstile`.
notices: See [when each is given](../frontends.md#notices).
notices.waiting: The turn waits for staff, within their hours.
notices.closed: The turn waits for staff, outside their hours.
notices.stopped: The turn has reached a limit.
notices.failed: The turn has failed.
schedules.*.timeZone: The pattern is read in this time zone.
schedules.*.permissions: The task holds these permissions.
auth: See [sign-in](../operations.md#customers-sign-in-with-your-own-jwts).
auth.jwksUrl: The keys are at this address.
auth.issuer: A token's `iss` must be this.
auth.audience: A token's `aud` must name this. It is required, unless there are `authorizedParties`.
auth.authorizedParties: If there is also an `audience`, both must match.
auth.permissionsClaim: This claim holds the permissions, as a list or separated by spaces.
knowledge.*.embedding: "`troika doctor` advises one."
knowledge.*.results: One search gives this many passages.
knowledge.*.permissions: A user must hold these for their agent to search the base.
staffSignIn.clientId: This is the id of the client that you registered.
staffSignIn.clientSecret: This is its secret, as a template over `env`.
staffSignIn.teams: Names that are not in `desk.teams` are dropped.
channels: Each also has the keys of its type, as for [email](#email) and [chatwoot](#chatwoot).
chatwoot.url: This is the address of your Chatwoot.
chatwoot.token: This is the access token of the bot.
chatwoot.secret: This is the secret with which its webhooks are signed.
email.from: Mail comes to this address, and replies go from it. It may have 20 characters before the `@`.
email.name: This is shown beside the address.
email.binding: This is the name of the `send_email` binding.
email.notify: Users of the widget may [have replies mailed to them](../email.md#a-customer-who-has-left).
email.perDay: One address gets this many mails from the agent in a UTC day. A further one is [undelivered](../channels.md#what-could-not-be-delivered). Staff's replies do not count.
review.model: This model [reads the conversations](../outcomes.md#the-review).
webhooks[].url: Events are sent to this address, which may use `data` in its path and query.
webhooks[].secret: Each request is signed with this. It is not needed with a `body`.
webhooks[].headers: These are sent with each request.
webhooks[].events: These [events](../api.md#events) are sent.
traces.headers: These are sent with each trace.
traces.service: This is the service's name.
