" Save as ~/.vim/plugin/xref.vim. Needs the plugin ALE; with Debian's vim-ale, put `packadd! ale` in your vimrc.
" For a team's server, set this first:
"   let g:xref_command = ['xref', 'lsp', '--server', 'http://code.example.org:8080']

let s:defined = {}

function! s:root(buffer) abort
  let l:folder = expand('#' . a:buffer . ':p:h')
  while empty(filter(['.xref', 'xref.toml', '.git'], {_, mark -> getftype(l:folder . '/' . mark) !=# ''}))
    if fnamemodify(l:folder, ':h') ==# l:folder
      return ''
    endif
    let l:folder = fnamemodify(l:folder, ':h')
  endwhile
  return l:folder
endfunction

function! s:attach() abort
  if !exists(':ALEGoToDefinition') || empty(s:root(bufnr('')))
    return
  endif
  if !has_key(s:defined, &filetype)
    let s:defined[&filetype] = 1
    let l:command = get(g:, 'xref_command', ['xref', 'lsp'])
    call ale#linter#Define(&filetype, {
          \ 'name': 'xref',
          \ 'lsp': 'stdio',
          \ 'executable': l:command[0],
          \ 'command': join(['%e'] + map(l:command[1:], {_, word -> substitute(ale#Escape(word), '%', '%%', 'g')})),
          \ 'project_root': function('s:root'),
          \ })
  endif
  " For some languages ALE runs only the tools that are named.
  let b:ale_linters = map(ale#linter#Get(&filetype), {_, linter -> linter.name}) + ['xref']
  nnoremap <buffer> <silent> gd :ALEGoToDefinition<CR>
  nnoremap <buffer> <silent> gri :ALEGoToImplementation<CR>
  nnoremap <buffer> <silent> grr :ALEFindReferences -quickfix<CR>
  nnoremap <buffer> <silent> K :ALEHover<CR>
endfunction

augroup xref
  autocmd!
  autocmd BufNewFile,BufRead *.hip setfiletype cuda
  autocmd FileType c,cpp,cuda,python,rust,go,java,javascript,typescript,sh,cmake call s:attach()
augroup END
