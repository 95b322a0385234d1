// Runs changes on the real Cordis. Usage: node host.mjs <URL of the cordis module>
// Each line of input is a running system, a change and an order; each line of output is what Cordis made of them.
// Slot values are opaque: plugins only copy them. The process ends when its input closes.
import { createInterface } from 'node:readline'

const { Context } = await import(process.argv[2])
const ACTIVE = 2
Error.stackTraceLimit = 0 // Cordis records a stack for every effect, which would take most of the time.

const idle = () => new Promise(setImmediate)

// Every start and cleanup blocks on a promise until it is let through, so no order depends on timing.
class Gates {
  waiting = new Map()

  pass(name) {
    return new Promise((open) => this.waiting.set(name, open))
  }

  // Whenever Cordis can go no further, open the gate that comes first in `order`.
  async drain(order) {
    for (await idle(); this.waiting.size; await idle()) {
      const name = order.find((candidate) => this.waiting.has(candidate))
      this.waiting.get(name)()
      this.waiting.delete(name)
    }
  }
}

async function run({ plugins, defaults, running, values, remembered, change, order }) {
  const root = new Context()
  const [starts, cleanups] = [new Gates(), new Gates()]
  const startOrder = plugins.map((plugin) => plugin.name)
  const fibers = new Map()
  const [stopped, fired] = [[], []]
  let resumed = false

  function effect({ name, writes, cleanup, fires }) {
    if (resumed) {
      remembered[name] = Object.fromEntries(Object.keys(writes).map((slot) => [slot, values[slot]]))
      Object.assign(values, writes)
    }
    return async () => {
      await cleanups.pass(name)
      stopped.push(name)
      if (cleanup === 'throw') throw new Error(`the cleanup of ${name} failed`)
      for (const slot of Object.keys(writes)) values[slot] = (cleanup === 'reset' ? defaults : remembered[name])[slot]
      if (fires) fired.push(name)
    }
  }

  function load(name) {
    const plugin = plugins.find((candidate) => candidate.name === name)
    const apply = async (ctx) => {
      if (resumed) await starts.pass(name)
      if (plugin.fails) throw new Error(`${name} failed to start`)
      for (const service of plugin.provides) ctx.provide(service, { name })
      ctx.effect(() => effect(plugin))
    }
    fibers.set(name, root.plugin({ name, inject: plugin.requires, apply }))
  }

  // Bring the plugins up without running their effects again: the request holds what those left.
  running.forEach(load)
  await idle()
  resumed = true

  const fiber = fibers.get(change.name)
  const done = change.verb === 'restart' ? fiber.restart() : fiber.dispose()
  await cleanups.drain([...order, ...startOrder])
  if (change.verb === 'replace') load(change.spare)
  await starts.drain(startOrder)
  await done
  return { values, remembered, stopped, fired, running: startOrder.filter((name) => fibers.get(name)?.state === ACTIVE) }
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await run(JSON.parse(line)).catch((error) => ({ error: String(error) }))
  process.stdout.write(JSON.stringify(answer) + '\n')
}
