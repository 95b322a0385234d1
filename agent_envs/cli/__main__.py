from agent_envs.cli import main

main()
