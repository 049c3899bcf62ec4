" Save as ~/.vim/plugin/xref.vim. Needs the plugin prabirshrestha/vim-lsp.
" For a team's server, set this first:
"   let g:xref_command = ['xref', 'lsp', '--server', 'http://code.example.org:8080']

function! s:root() abort
  let l:marks = ['.xref/', 'xref.toml', '.git/', '.git']
  return lsp#utils#path_to_uri(
        \ lsp#utils#find_nearest_parent_file_directory(lsp#utils#get_buffer_path(), l:marks))
endfunction

function! s:map_keys() abort
  nmap <buffer> gd <plug>(lsp-definition)
  nmap <buffer> gD <plug>(lsp-declaration)
  nmap <buffer> gri <plug>(lsp-implementation)
  nmap <buffer> grr <plug>(lsp-references)
  nmap <buffer> K <plug>(lsp-hover)
endfunction

augroup xref
  autocmd!
  autocmd BufNewFile,BufRead *.hip setfiletype cuda
  autocmd User lsp_setup call lsp#register_server({
        \ 'name': 'xref',
        \ 'cmd': {_ -> get(g:, 'xref_command', ['xref', 'lsp'])},
        \ 'root_uri': {_ -> s:root()},
        \ 'allowlist': ['c', 'cpp', 'cuda', 'python', 'rust', 'go', 'java', 'javascript', 'typescript', 'sh', 'cmake'],
        \ })
  autocmd User lsp_buffer_enabled call s:map_keys()
augroup END
