-- Edits a script in Neovim with its own LSP client, and prints what the server says.
local buffer = vim.api.nvim_get_current_buf()
vim.api.nvim_buf_set_name(buffer, 'edited.stp')
local findings, version
local client = vim.lsp.start_client({
  cmd = { 'stap', '--language-server' },
  flags = { debounce_text_changes = 0 },
  handlers = { ['textDocument/publishDiagnostics'] = function(_, result)
    findings, version = result.diagnostics, result.version
  end },
})
vim.lsp.buf_attach_client(buffer, client)
vim.wait(30000, function() return findings end)
local function say(...) io.stdout:write(table.concat({ ... }, ' '), '\n') end

-- A `|` in the text marks the cursor.
local function edit(text)
  local lines, position = vim.split(text, '\n'), nil
  for number, line in ipairs(lines) do
    local column = line:find('|', 1, true)
    if column then
      position = { line = number - 1, character = select(2, vim.str_utfindex(line, column - 1)) }
      lines[number] = line:gsub('|', '')
    end
  end
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  return { textDocument = { uri = vim.uri_from_bufnr(buffer) }, position = position }
end

local function ask(method, text)
  return vim.lsp.buf_request_sync(buffer, 'textDocument/' .. method, edit(text), 60000)[client].result
end

local function diagnose(name, text)
  edit(text)
  vim.wait(60000, function() return version == vim.lsp.util.buf_versions[buffer] end)
  local words = {}
  for _, finding in ipairs(findings) do
    local range = finding.range
    table.insert(words, ('%d:%d-%d/%d'):format(range.start.line, range.start.character, range['end'].character, finding.severity))
  end
  say(name, table.concat(words, ' '), findings[1] and findings[1].message:match('^[^(\n]*[^(\n ]') or 'clean')
end

local function complete(name, text)
  local labels = {}
  for _, item in ipairs((ask('completion', text) or { items = {} }).items) do table.insert(labels, item.textEdit.newText) end
  table.sort(labels)
  say(name, #labels > 0 and table.concat(labels, ' ') or 'nothing')
end

local function hover(name, text)
  say(name, (ask('hover', text).contents.value:gsub('```', ''):gsub('%s+', ' '):gsub('^ ', ''):gsub(' $', '')))
end

local function define(name, text)
  local place = ask('definition', text)[1]
  local lines = place.uri:find('edited') and vim.api.nvim_buf_get_lines(buffer, 0, -1, true) or vim.fn.readfile(vim.uri_to_fname(place.uri))
  say(name, lines[place.range.start.line + 1]:sub(1, place.range['end'].character))
end

diagnose('parse:', 'probe begin {\n  x = * 1\n  y = ) }')
diagnose('meaning:', 'probe begin { println("😀é", nowhere()) }')
diagnose('tapset:', 'function f() { return g() }')
diagnose('mended:', 'probe begin { println($1) }')
complete('points:', 'probe timer.pro|')
complete('aliases:', 'probe begin {} probe syscall.opena| {')
complete('suffixes:', 'probe process("trigger").function("trigger").ret|')
complete('places:', 'probe process("trigger").function("trigg|')
complete('functions:', 'function execute_it() {}\nprobe begin { if (execn|')
complete('own:', 'global tally_all function tally_up() {}\nprobe begin { tally_here = 1; tally|')
complete('variables:', 'probe process("./shapes").function("area") { println($|')
complete('members:', 'probe process("./shapes").function("area") { x = $shape->corner->|')
complete('comments:', 'probe begin { # exec|')
hover('own function:', '/** Adds one. */\nfunction more:long(n:long) { return n + 1 }\nprobe begin { mo|re(')
hover('variable:', 'probe process("./shapes").function("area") { println($sca|le) }')
hover('global:', 'global names probe begin { na|mes[1] = "a" }')
say('library:', ask('hover', 'probe begin { exec|name() }').contents.value:match('execname:string%(%)'))
define('own definition:', 'global a, total\nprobe begin { to|tal++')
define('library definition:', 'probe begin { exec|name() }')
define('alias definition:', 'probe vfs.re|ad {}')

-- Every way of stopping halfway through a script gets an answer.
local whole = '@define m(a) %( @a %) global g[2]\nfunction f:long(x) %{ %}\nprobe a.{b,c} = timer.s(1) { /* c */ if (@m($x->y) == "s") f(g[1]) }'
for length = 1, #whole, 2 do
  for _, method in ipairs({ 'hover', 'definition', 'completion' }) do ask(method, whole:sub(1, length) .. '|') end
end
diagnose('alive:', 'probe begin { println(1) }')
vim.lsp.stop_client(client)
vim.wait(30000, function() return vim.lsp.client_is_stopped(client) end)
