" :[range]LoopGP [options]    optimizes the loop nests that the lines touch; by default, the cursor's
" :[range]LoopGP --restore    turns them back
" g:loopgp_command is the program and its standing options, as a list.
if exists('g:loaded_loopgp')
  finish
endif
let g:loaded_loopgp = 1

" A folder above the file may be closed to listing, as /home often is.
function! s:Entries(folder) abort
  try
    return readdir(a:folder)
  catch /E484/
    return []
  endtry
endfunction

" The folders with a compile_commands.json, from the file's own upward.
function! s:BuildFolders(file) abort
  let found = []
  let folder = fnamemodify(a:file, ':h')
  while 1
    let builds = sort(filter(s:Entries(folder), 'v:val =~# "^build"'))
    let near = [folder] + map(builds, 'folder . "/" . v:val')
    let found += filter(near, 'filereadable(v:val . "/compile_commands.json")')
    if folder ==# fnamemodify(folder, ':h')
      return found
    endif
    let folder = fnamemodify(folder, ':h')
  endwhile
endfunction

" Both the standing words and the typed options may end in `-- compiler flags`.
function! s:Command(words, options) abort
  let standing = get(g:, 'loopgp_command', ['loopgp'])
  let dashes = index(standing + ['--'], '--')
  let Quoted = {words -> map(copy(words), 'shellescape(v:val)')}
  let options = a:options =~# '\v(^|\s)--(\s|$)' ? [a:options] : [a:options, '--']
  return join(Quoted(standing[:0] + a:words + standing[1 : dashes - 1]) + options + Quoted(standing[dashes + 1 :]))
endfunction

" Returns the new lines, or v:null after a failure, and the messages.
function! s:Run(words, options) abort
  let [output, errors] = [tempname(), tempname()]
  let command = s:Command(['-', '-o', output] + a:words, a:options)
  try
    silent! call system(command . ' 2>' . shellescape(errors), getline(1, '$') + [''])
    let lines = v:shell_error || !filereadable(output) ? v:null : readfile(output, 'b')[:-2]
    return [lines, filereadable(errors) ? readfile(errors) : ['loopgp: the shell refused the command; quote its arguments']]
  finally
    call delete(output)
    call delete(errors)
  endtry
endfunction

" Leaves the equal lines at both ends alone, with their marks.
function! s:Replace(new) abort
  let old = getline(1, '$')
  let [head, tail, shorter] = [0, 0, min([len(old), len(a:new)])]
  while head < shorter && old[head] ==# a:new[head]
    let head += 1
  endwhile
  while head + tail < shorter && old[-1 - tail] ==# a:new[-1 - tail]
    let tail += 1
  endwhile
  let view = winsaveview()
  call append(len(old) - tail, head + tail < len(a:new) ? a:new[head : len(a:new) - tail - 1] : [])
  if head + tail < len(old)
    call deletebufline('%', head + 1, len(old) - tail)
  endif
  call winrestview(view)
endfunction

" For C, but not for Vim, a carriage return inside a line ends it. Returns how many lines loopgp counts in the
" buffer's first so many.
function! s:LinesInC(count) abort
  let lines = getline(1, a:count)
  return len(lines) + count(join(map(lines, 'substitute(v:val, "\r$", "", "")')), "\r")
endfunction

function! s:LoopGP(first, last, options) abort
  let file = empty(expand('%')) ? getcwd() . '/untitled.c' : expand('%:p')
  let words = ['--assume-filename', file, '--lines', (s:LinesInC(a:first - 1) + 1) . ':' . s:LinesInC(a:last)]
  for database in map(s:BuildFolders(file), '["-p", v:val]') + [[]]
    let [lines, messages] = s:Run(words + database, a:options)
    if match(messages, '\[\(not-in-database\|bad-database\)]$') < 0
      break
    endif
  endfor
  if lines is v:null
    echohl ErrorMsg
  else
    call s:Replace(lines)
  endif
  for message in messages
    echomsg message
  endfor
  echohl None
endfunction

command! -range -nargs=* LoopGP call s:LoopGP(<line1>, <line2>, <q-args>)
