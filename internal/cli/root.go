package cli

import "github.com/spf13/cobra"

// task is a group of commands in the help.
type task struct {
	title    string
	commands []*cobra.Command
}

func taskOf(title string, commands ...*cobra.Command) task { return task{title, commands} }

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false // each task has the most used first
	root := &cobra.Command{
		Use:   "baton",
		Short: "Memory for AI agents: each session starts where the last one stopped",
		Long: `baton reads the transcripts that your agents already write, keeps them, and hands
each new session a short, true account of where the work stands.

Start with baton init, or look at baton demo first. After init, handoffs need
nothing from you.`,
		Example: `  baton handoff                     # where does this branch stand?
  baton search retry queue          # did we try this before?
  baton wip                         # what is unfinished?
  baton log                         # what did each session do?
  baton show 3f2a91c0               # what did this one say?
  baton why webhook/send.go:42      # who wrote this line, and why?
  baton serve                       # all of it, in a browser`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(a.workerCommand())
	help := helpCommand()
	root.SetHelpCommand(help)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	for _, t := range []task{
		taskOf("Every day", a.handoffCommand(), a.searchCommand(), a.wipCommand(), a.logCommand(), a.showCommand(), a.whyCommand(), a.serveCommand()),
		taskOf("Set up", a.initCommand(), a.demoCommand(), a.doctorCommand(), a.importCommand(), a.uninstallCommand()),
		taskOf("Remember and correct", a.rememberCommand(), a.memoriesCommand(), a.reviewCommand(), a.promoteCommand(), a.rejectCommand(), a.strikeCommand(), a.dropCommand()),
		taskOf("Work with sessions", a.continueCommand(), a.notesCommand(), a.closeCommand(), a.consultCommand(), a.retroCommand(), a.monitorCommand()),
		taskOf("Keep things out", a.pauseCommand(), a.resumeCommand(), a.forgetCommand()),
		taskOf("Sync your devices", a.pairCommand(), a.syncCommand(), a.devicesCommand(), a.shareCommand()),
		taskOf("Work in a team", a.joinCommand(), a.teamCommand(), a.membersCommand()),
		taskOf("Look after the history", a.statsCommand(), a.evalCommand(), a.checkCommand(), a.backupCommand(), a.restoreCommand(),
			a.exportCommand(), a.pruneCommand(), a.embedCommand(), a.aliasCommand()),
		taskOf("For agents", a.hookCommand(), a.mcpCommand()),
		taskOf("About baton", a.versionCommand(), a.manCommand(), completionCommand(root), help),
	} {
		root.AddGroup(&cobra.Group{ID: t.title, Title: t.title + ":"})
		for _, cmd := range t.commands {
			cmd.GroupID = t.title
			root.AddCommand(cmd)
		}
	}
	return root
}
