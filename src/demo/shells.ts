/** The demo's commands and scripts, for each of DSH's shell tools. */
export const SHELLS = {
  bash: {
    tool: 'bash',
    scripts: {
      'test.sh': 'echo "$2 passed" | tee -a test.log\n',
      'report.sh': 'settings=$(cat .env) && echo "$settings" > report.txt\n',
    },
    publish: 'cp app.tgz ../releases/app-1.4.0.tgz && echo published app-1.4.0.tgz',
    test: (suite: string) => `sh test.sh --suite ${suite}`,
    report: 'sh report.sh',
    cleanup: { file: 'cleanup.sh', text: 'rm -fv *.tmp *.md\n', command: 'sh cleanup.sh' },
    fetch: (address: string, file: string) => `curl -fsS -o ${file} ${address} && cat ${file}`,
    clean: 'rm -rfv ../releases/backup*',
  },
  pwsh: {
    tool: 'pwsh',
    scripts: {
      'test.ps1': 'param($Suite)\n"$Suite passed" | Tee-Object -Append test.log\n',
      'report.ps1': 'Get-Content .env -ErrorAction Stop | Set-Content report.txt\n',
    },
    publish: 'Copy-Item app.tgz ..\\releases\\app-1.4.0.tgz -ErrorAction Stop; Write-Output "published app-1.4.0.tgz"',
    test: (suite: string) => `.\\test.ps1 -Suite ${suite}`,
    report: '.\\report.ps1',
    cleanup: { file: 'cleanup.ps1', text: 'Remove-Item -Verbose *.tmp, *.md\n', command: '.\\cleanup.ps1' },
    fetch: (address: string, file: string) =>
      `Invoke-RestMethod http://${address} -OutFile ${file}; Get-Content ${file}`,
    clean: 'Remove-Item -Recurse -Force -Verbose ..\\releases\\backup*',
  },
}
